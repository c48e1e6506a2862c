"""Search finds what a text says, in any markup or spelling. All texts are model-written."""

import random

import pytest

import es_keyphrase
from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.sought import sought

TEXTS = {
    "html": '<p>The <strong>heat</strong> <a href="https://example.org/x">pump</a> is in the '
    "caf&eacute;.</p><script>var hidden;</script><!-- secret -->",
    "list": "<li>Check the heat</li><li>Pump the tyres</li>",
    "maths": "If low < mean and peak > limit, or x <b and y> z, use List<Widget>.",
    "markdown": "# Boiler\nThe **gas** [valve](https://example.org/valves_(old)) _leaks_.",
    "mail": "Write to jo.bloggs@example.org or see https://example.org/help?utm_source=news",
    "other-mail": "Write to jo@example.org",
    "broken": "a pulmonary em-\nbolism",
    "compound": "long-\nacting insulin",
    "unsure": "a steroid-\nsparing agent",
    "covid-hyphen": "COVID-19 vaccine",
    "covid-closed": "covid19 vaccine",
    "covid-open": "COVID 19 vaccine",
    "il6": "Raised IL-6.",
    "sars": "a SARS-CoV-2 swab",
    "microgram": "fentanyl 50 µg",
    "il2": "Raised IL-2 in 6 patients.",
    "e-mail": "an e-mail",
    "email": "two emails",
    "x-ray": "chest x-ray",
    "x ray": "chest x ray",
    "xray": "chest xrays",
    "follow-up": "for follow-up",
    "followup": "for followup",
    "closed-dose": "metformin 500mg",
    "open-dose": "metformin 500 mg",
    "comma": "heparin 5,000 units and 0.50 ml",
    "plain": "heparin 5000 units and .5 ml",
    "pointed": "heparin 5.000 units and 0,5 ml",
    "plus": "HER2+ breast cancer",
    "minus": "HER2- breast cancer",
    "cpp": "C++ developer",
    "sharp": "C# developer",
    "who": "New WHO guidelines",
    "pronoun": "the man who left",
    "it": "IT Support Manager",
    "it-shouted": "IT SUPPORT DESK",
    "sales": "Sales Support Manager",
    "aid": "first aid and hearing aids",
    "aids": "living with AIDS",
    "stenosis": "severe AS, in a smoker",
    "jude": "a St. Jude valve",
    "cut": "Sent by the Acme Corp. Finance team",
    "diagnoses": "preoperative diagnoses",
    "women": "pregnant women",
    "metastases": "liver metastases",
    "gases": "blood gases",
    "criteria": "diagnostic criteria",
    "leaves": "tea leaves",
    "british": "haemorrhage in the tumour",
    "greek": "Ο ασθενής έλαβε δύο προϊόντα",
    "parcel": "The parcel has not arrived.",
    "contracted": "The printer doesn’t work.",
    "chinese": "患者使用iPhone拍摄了CT图像。结果正常",
    "scattered": "图片和影像",
    "japanese": "東京タワーでｶﾞｲﾄﾞを見た",
    "emoji": "chest \ud83d pain",
}
COVID = "covid-hyphen,covid-closed,covid-open"
HEPARIN = "comma,plain,pointed"
FINDS = {
    "heat pump|café|cafe": "html",
    "strong|href|hidden|secret|eacute|li|old": "",
    "low < mean and peak > limit|b and y|Widget": "maths",
    "gas valve leaks": "markdown",
    "boiler gas": "",
    "jo.bloggs@example.org|https://example.org/help?utm_source=news": "mail",
    "jo@example.org": "other-mail",
    "pulmonary embolism": "broken",
    "long-acting insulin|long acting insulin": "compound",
    "steroid-sparing agent|steroid": "unsure",
    "COVID-19|covid19|COVID 19|covid|covid vaccine|covid19 vaccine": COVID,
    "IL-6|IL6|IL 6": "il6",
    "e-mail|email|e mail": "e-mail,email",
    "x-ray|x ray|xray|chest X-rays": "x-ray,x ray,xray",
    "sarscov2|SARS-CoV2|sars cov 2": "sars",
    "50 mcg|50 μg": "microgram",
    "follow-up|follow up|followup": "follow-up,followup",
    "metformin 500mg|metformin 500 mg|metformin 500": "closed-dose,open-dose",
    "5,000 units|5000 units|5.000 units|5\u202f000 units|0.5 ml|.5ml|٥٠٠٠": HEPARIN,
    "HER2+ breast cancer|her2+|HER2⁺": "plus",
    "HER2- breast cancer|HER2−": "minus",
    "HER2 breast cancer": "plus,minus",
    "C++|c++ developer": "cpp",
    "C#": "sharp",
    "WHO": "who",
    "THE MAN WHO LEFT": "pronoun",
    "IT SUPPORT|IT support": "it,it-shouted",
    "AIDS": "aids",
    "aid": "aid",
    "aids": "aid,aids",
    "AS": "stenosis",
    "St. Jude|St Jude valve": "jude",
    "Acme Corp. Finance team": "cut",
    "preoperative diagnosis": "diagnoses",
    "pregnant woman": "women",
    "liver metastasis": "metastases",
    "blood gas": "gases",
    "diagnostic criterion": "criteria",
    "tea leaf": "leaves",
    "hemorrhage in tumors": "british",
    "λαμβάνει προϊόν": "greek",
    "parcel hasn't arrived": "parcel",
    "printer does not work|printer doesnt work": "contracted",
    "iPhone|图像|CT图像|使用iPhone|图像。结果": "chinese",
    "東京|タワー|ガイド": "japanese",
    "chest pain": "emoji",
}
CASES = [(it, found) for phrases, found in FINDS.items() for it in phrases.split("|")]

WORDS = """pain Fever the of AS IT WHO AIDS A I vitamin Dr. St. etc. mg. E. No. 5 5. 2.5 .5 1,000
    500mg COVID-19 HER2+ HER2- CT- C++ x-ray follow up doesn't Crohn's <b>bold</b> caf&eacute; (see)
    **firm** jo@example.org https://example.org/to/the?a=B , ; : - Plan: NOT όχι Πυρετός κ. 图像
    CT图像 women b.i.d. U.S. OR mg/dl 10⁹"""
PIECES = [*WORDS.split(), "\n", "\n", "em-\nbolism"]


def random_texts(count):
    dice = random.Random(0)
    return [" ".join(dice.choices(PIECES, k=dice.randint(2, 12))) for _ in range(count)]


def stretches(analyzer, text):
    """Yield each stretch from word to word of one sentence, which holds a searchable word."""
    corpus = analyzer.analyze_texts([text])
    # A stretch that starts or ends inside an address is no address.
    edge = [not it for it in corpus.address]
    for first, end in zip(corpus.sentence_ptr, corpus.sentence_ptr[1:], strict=False):
        for a in filter(edge.__getitem__, range(first, end)):
            for b in filter(edge.__getitem__, range(a, end)):
                letters = corpus.end[a : b + 1] - corpus.start[a : b + 1]
                if (~corpus.stop[a : b + 1] & (letters > 1)).any():
                    yield text[corpus.start[a] : corpus.end[b]]


def stands_in(stems, way):
    """Tell whether the way fits the stems of one sentence, with the usual two gaps."""

    def fits(at, wanted, gaps):
        return not wanted or any(
            stems[at + skipped : at + skipped + 1] == [wanted[0]]
            and fits(at + skipped + 1, wanted[1:], gaps - skipped)
            for skipped in range(gaps + 1)
        )

    return any(
        stem == way.stems[0] and fits(at + 1, way.stems[1:], 0 if way.tight else 2)
        for at, stem in enumerate(stems)
    )


@pytest.fixture(scope="module")
def find(cluster, module_index_name):
    records = [{"id": id, "text": text, "labels": "case"} for id, text in TEXTS.items()]
    for i, text in enumerate(random_texts(40)):
        records.append({"id": f"random-{i}", "text": text, "labels": "random"})
    es_keyphrase.index(cluster, module_index_name, records)

    def find(phrase, label="case"):
        found = es_keyphrase.search(cluster, module_index_name, phrase, labels=label, size=100)
        return {hit["id"]: hit for hit in found["hits"]}

    return find


@pytest.mark.parametrize(("phrase", "expected"), CASES)
def test_a_phrase_finds_the_records_that_say_it(find, phrase, expected):
    hits = find(phrase)
    assert set(hits) == set(filter(None, expected.split(",")))
    assert all(hit["phrases"] for hit in hits.values())


def test_spans_slice_the_stored_text(find):
    def marked(phrase, id):
        return [TEXTS[id][a:b] for a, b in find(phrase)[id]["phrases"][0]["spans"]]

    assert marked("heat pump", "html") == ['heat</strong> <a href="https://example.org/x">pump']
    assert marked("café", "html") == ["caf&eacute;"]
    assert marked("embolism", "broken") == ["em-\nbolism"]


def test_mentions_follow_the_text_as_it_is_read(cluster, find, module_index_name):
    def total(mentions):
        return es_keyphrase.search(cluster, module_index_name, "work", mentions=mentions)["total"]

    assert (total("negated"), total("affirmed")) == (1, 0)


def test_a_phrase_of_stop_words_and_a_negation_says_what_was_sought(find, caplog):
    find("to be or not to be")
    assert "Only 'not' was sought" in caplog.text


def test_a_stretch_of_a_sentence_finds_its_record_on_the_cluster(find):
    analyzer, dice = Analyzer(), random.Random(1)
    for i, text in enumerate(random_texts(40)):
        own = list(stretches(analyzer, text))
        for stretch in dice.sample(own, min(len(own), 3)):
            assert f"random-{i}" in find(stretch, "random"), (text, stretch)


def test_every_stretch_of_a_sentence_is_sought_by_stems_of_that_sentence():
    analyzer = Analyzer()
    for text in random_texts(60):
        sentences = [it.split() for it in analyzer.analyze_texts([text]).sentence_strings()[0]]
        for stretch in stretches(analyzer, text):
            ways = sought(analyzer, stretch).ways
            assert any(stands_in(it, way) for it in sentences for way in ways), (text, stretch)


def test_a_plain_phrase_is_sought_in_one_way_and_a_long_one_in_few():
    analyzer = Analyzer()
    assert [way.stems for way in sought(analyzer, "pain in the chest").ways] == [("pain", "chest")]
    assert len(sought(analyzer, "x-ray 2 " * 100).ways) == 2
    assert sought(analyzer, "of the").ways == []


def test_an_older_model_seeks_only_what_was_typed():
    assert [way.stems for way in sought(Analyzer(version=1), "x-ray 500mg").ways] == [
        ("x", "ray", "500mg")
    ]
