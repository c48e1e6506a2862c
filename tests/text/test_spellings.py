"""Spellings and inflections that share a stem, and those that must not."""

import pytest

from es_keyphrase.text.analyzer import Analyzer

# Commas part the groups. The words of a group share their stems, and no two groups do.
GROUPS = [
    (
        "english",
        "child children, foot feet, mouse mice, knife knives, go went gone, take took taken",
    ),
    (
        "english",
        "embolus emboli, vertebra vertebrae, appendix appendices, stoma stomata, testis testes",
    ),
    (
        "english",
        "analysis analyses analyze analysed, arthritis arthritides, bus buses, lens lenses",
    ),
    ("english", "cuff cuffs cuffed, menu menus, experience experienced, CT CTs ct, MRI MRIs"),
    ("english", "anaemia anemia, oedema edema, diarrhoea diarrhea, colour colors, fibre fibers"),
    (
        "english",
        "organise organized organisation, œsophagus esophagus, hour hours, poet poets, shoe",
    ),
    ("english", "AIDS, aid aids, SARS sars, SAR, ALS, al, US U.S., WHO WHO's, basis, base"),
    ("english", "not can't cannot won't isn’t, patient patient's patient'll"),
    ("english", "1,000 1000 1'000 1\u2009000, 1.000.000 1,000,000 10,00,000, 1,234.50 1.234,5"),
    ("english", "2.5 2,5 2·5 2.50, 25, 0.5 .5, 5 5.0 ５ ٥ ५, 0010, 10, 1.250, 1.25, 1.2.3"),
    ("english", "C, C++ c++, C#, A+, A-, CD4, CD4+, CD4-, Rh- RH−"),
    ("greek", "φως φωτός, γάλα γάλακτος, προϊόν προϊόντα, καφές καφέδες, άνδρας άντρες, είδος"),
    ("greek", "λαμβάνει έλαβε λάβει, βλέπει είδε, γράφω έγραψαν, υποβάλλεται υποβλήθηκε"),
    ("turkish", "IŞIK Işık ışık, İZMİR izmir İzmir'de, ılık, ilik, 2003 2003'te"),
    ("irish", "athair nAthair n-athair d'athair m'athair hAthair"),
    ("arabic", "أحمد احمد, مدرسة مدرسه, مُحَمَّد محمد محـــمد, مستشفى مستشفي, إسلام اسلام"),
    ("persian", "کتاب كتاب, خانه خانۀ خانہ, ایران ايران, آب اب"),
    ("hindi", "हिन्दी हिंदी, ज़रूर जरूर जरुर, आँख आंख, डॉक्टर डोक्टर, लड़का लडके"),
    ("russian", "ёлка елка, моло́ко молоко, йод, иод"),
    ("serbian", "кућа kuća kuca, ђак đak djak"),
    ("romanian", "naţiune națiune natiune"),
    ("german", "Fläche Flaeche, Straße Strasse STRASSE"),
    ("french", "cœur coeur, avion l'avion quoiqu'avion"),
    ("catalan", "col·legi collegi COL·LEGI, institut l'institut"),
    ("italian", "anno quest'anno dell'anno"),
    ("spanish", "neumonía neumonia NEUMONIAS, infección infeccion infecciones"),
    ("portuguese", "infecção infeccao infecções infeccoes"),
]


@pytest.mark.parametrize(("language", "groups"), GROUPS)
def test_spellings_of_one_word_share_its_stem(language, groups):
    analyzer = Analyzer([language])
    found = []
    for group in groups.split(", "):
        corpus = analyzer.analyze_texts(group.split(" "))
        stems = {sentences[0].split()[-1] for sentences in corpus.sentence_strings()}
        assert len(stems) == 1, group
        found += stems
    assert len(set(found)) == len(found)


@pytest.mark.parametrize(
    "language", ["spanish", "italian", "portuguese", "french", "romanian", "catalan", "finnish"]
)
def test_roman_numerals_and_initials_keep_apart(language):
    corpus = Analyzer([language]).analyze_texts(["I II III IIA VI VII VIII XI XII XIII O OI"])
    assert len(set(corpus.stem.tolist())) == 12
