"""Which words a text denies. All sentences are model-written."""

import re

import pytest

from es_keyphrase.text.analyzer import Analyzer
from es_keyphrase.text.negation import with_cues

# A word after `~` is denied, and one after `^` is affirmed.
SENTENCES = {
    "english": """
        She has ^fever.
        No ~cough but high ^fever.
        No ~fever.
        Denies ~fever.
        ~Fever: no
        Negative for ~fever.
        No ~cough, ~nausea, ~rash or ~fever.
        ~Fever was ruled out.
        No ~change in the ^effusion
        No ~signs of ~infection.
        The ~spots on her legs have resolved.
        A ^silk free tie was used.
        No significant interval change in the ^nodule.
        She doesn't have ~diabetes. ^Asthma is controlled.
        He denies any ~chest pain, ~palpitations, or ~syncope, but reports ^dizziness.
        No ~fever, mild ^cough.
        No ~fever, ~chills, ~vomiting.
        No ~fever and she has a ^cough.
        No ~rash; ^itching persists.
        No ~fever, ^cough is worse.
        ^Cough (no ~blood) and ^wheeze.
        ^Cough without ~fever.
        No ~pain after ^surgery.
        Denies ~dyspnea on ^exertion, ~orthopnea or ~edema.
        ^Pneumonia cannot be ruled out.
        ^Pneumonia is not excluded.
        Rule out ^sepsis.
        The ^pain did not improve with ^rest.
        Not only ^fever but ^rigors.
        She has ^anemia and ~infarction was ruled out.
        CT without ~contrast shows a ^mass.
        He denied ~fever and reported a ^cough.
        He has denied any ~pain.
        An ~HIV-negative man with ^cough.
        Tests excluded ~pneumonia.
        Admitted with ^cough, ~embolism was excluded.
        ~Fever, ~chills and ~rash were absent.
        We ruled out ~fracture.
        A ~pneumothorax is not seen.
        ~Fever: no, ^cough: yes
        ~Smoking: denied. ^Alcohol: daily.
        ~Fever? No.
        ~Fever - none
        ^Lungs: no ~wheeze.
        Denies: ~fever, ~chills.
        No, I have a ^fever.
        Room No. 5 has ^mould.
        The ^abdomen is non-~tender and ^distended.
        She is ~pain-free and ^walking.
        A sugar free ^diet was not ~followed.
        Gram-negative ^rods grew.
        ^Biopsy was negative for ~malignancy.
        The ~rash has resolved.
        No cause for the ^pain was found.
        No evidence of ~recurrence in this patient with ^melanoma.
        <b>~Fever</b>:&nbsp;no<br>^Cough: yes
        ~Fever (-)
        ^Cough (+), ~chest ~pain (-), ^rash (+)
        ^Cough (+) ~fever (−) ^rash (+)
        (-) ~fever, (+) ^cough
        ^Review: (+) ^cough (-) ~night ~sweats (+) ^rash
        ^Eyes: (-) ~pain, ~redness or ~discharge. ^Ears hurt.
        ~Fever: -, ^cough: +
        ~Fever: (-) ^Cough: (+)
        ~Fever -ve
        ~Fever (-ve), ^cough
        ^Fever - 39 degrees (^oral), ^base ^excess: -2
        <tr><td>~Fever</td><td>No</td></tr><tr><td>^Cough</td><td>Yes</td></tr>
        | ~Fever | None |
        Pertinent negatives include ~cough and ~fever.
        The ~fever did not recur.
        Antibiotics did not reduce the ^fever.
        Risks include but are not limited to ^bleeding, ^infection or ^death.
        She denies difficulty with ~chest pain, ~orthopnea or ~edema.
        Negative for ~dyspnea on ^exertion, ~palpitations, ~chest pain, and ~phlebitis.
        CT without ~contrast shows ^edema, ^blood, ^shift and ^swelling.
        No ~clubbing, 2+ ^edema.
        He has not had any ~discharge or ever had any ~bleeding.
        He did not ever have any ~vomiting.
        Pregnancy was not complicated by ~hypertension.
        No one noticed the ^fever.
        No ~appetite and high ^fever.
        I never ~received the ~parcel, so I want a ^refund.
    """,
    "greek": """
        Έχει ^πυρετό.
        χωρίς ~πυρετό
        δεν έχει ~πυρετό
        Δεν αναφέρει ~βήχα, ~δύσπνοια ή ~πυρετό, αλλά έχει ^ζάλη.
        Χωρίς ~πυρετό, η ^κεφαλαλγία επιμένει.
        ~Πυρετός: όχι
        Η ~εμβολή αποκλείστηκε.
        Δεν αποκλείεται ^πνευμονία.
        Δεν παρατηρήθηκε ~αιμορραγία.
        ~Αιμορραγία δεν παρατηρήθηκε.
        Χωρίς μεταβολή της ^συλλογής.
        ~Πυρετός (-), ^βήχας (+)
        ~Πυρετό δεν είχε.
        ΑΡΝΕΙΤΑΙ ~ΚΑΠΝΙΣΜΑ
        Ούτε ~ναυτία ούτε ~έμετος.
    """,
    "spanish": """
        Presenta ^fiebre.
        No presenta ~fiebre, ~tos ni ~disnea.
        Sin ~fiebre pero con ^tos.
        Sin ~fiebre y con ^tos.
        Niega ~tabaquismo.
        Se descartó ~neumonía.
        No se puede descartar ^neumonía.
        Sin cambios en el ^derrame.
        Sin embargo, persiste el ^dolor.
        Sin ~alergias conocidas, acude por ^dolor.
        ~Fiebre: no
        ^Diabetes no ~insulinodependiente, ^hipertensión y ^dislipemia.
        ^Linfoma no ~Hodgkin.
    """,
    "french": """
        Il n'a pas de ~fièvre ni de ~toux, mais une ^douleur.
        Absence d'~épanchement.
        Pas de modification de la ^lésion.
    """,
    "german": """
        Kein ~Fieber, aber ^Husten.
        Eine ~Embolie wurde ausgeschlossen.
        Eine ^Pneumonie ist nicht ausgeschlossen.
    """,
}
CASES = [(name, it.strip()) for name, text in SENTENCES.items() for it in text.strip().split("\n")]


@pytest.mark.parametrize(("language", "marked"), CASES)
def test_cues_deny_what_a_reader_takes_as_denied(language, marked):
    corpus = Analyzer([language]).analyze_texts([re.sub("[~^]", "", marked)])
    flags = dict(zip(corpus.start.tolist(), corpus.negated.tolist(), strict=True))
    signs = list(re.finditer("[~^]", marked))
    found = ["~" if flags[sign.start() - before] else "^" for before, sign in enumerate(signs)]
    assert found == [sign[0] for sign in signs]


def test_a_heading_denies_the_lines_under_it():
    corpus = Analyzer().analyze_texts(["Denies:\n- fever\n- night sweats\nReports:\n- cough"])
    assert corpus.negated.tolist() == [False, True, True, True, False, False]


def test_a_language_without_cues_denies_nothing_and_says_so():
    assert with_cues(["finnish", "greek"]) == ("greek",)
    assert not Analyzer(["finnish"]).analyze_texts(["No fever. Ei kuumetta."]).negated.any()


def test_a_denial_stays_in_its_record():
    corpus = Analyzer().analyze_texts(["There is no", "fever", "", "ruled out", "cough:", "no"])
    assert not corpus.negated.any()
    assert not len(Analyzer().analyze_texts([""]).negated)
