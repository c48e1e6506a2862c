"""`keywords`, with an index and without one."""

import pytest
from harness.command import invoke

import es_keyphrase

TEXT = "A hydatid cyst of the liver was removed. The hydatid cyst had daughter cysts."


def test_keywords_need_no_index_and_no_cluster():
    expected = es_keyphrase.extract_keywords(TEXT, top=2)

    of_text = invoke("keywords", TEXT, "--top", "2", "--json")
    of_file = invoke(
        "keywords", "--file", "-", "--text-field", "body", "--top", "2", "--json",
        stdin=f'{{"id": "a", "body": "{TEXT}"}}',
    )  # fmt: skip

    assert of_text.rows == [{"id": "", "keywords": expected}]
    assert [(row["id"], row["keywords"][0]["text"]) for row in of_file.rows] == [
        ("a", "hydatid cyst")
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((), "exactly one of TEXT and --file"),
        (("letters", TEXT, "--file", "a.csv"), "exactly one of TEXT and --file"),
        (("letters", TEXT, "--language", "greek"), "--language has no effect with an INDEX"),
        (("letters", "--user", "me"), "--user has no effect without an INDEX"),
    ],
)
def test_arguments_that_do_not_go_together_are_refused(arguments, words):
    result = invoke("keywords", *arguments)

    assert (result.returncode, words in result.stderr) == (2, True)
