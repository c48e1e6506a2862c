"""A stored model keeps its stems."""

import json
from pathlib import Path

import pytest

from es_keyphrase import Model
from es_keyphrase.core.sparse import owners
from es_keyphrase.text.analyzer import Analyzer

HERE = Path(__file__).parent
# What `analyze` of release 0.2.0 gave, as stem:start:end:sentence:stop for each word.
RECORDED = list(map(json.loads, (HERE / "analysis-1.jsonl").read_bytes().splitlines()))


@pytest.mark.parametrize("case", RECORDED, ids=range(len(RECORDED)))
def test_analysis_1_answers_as_its_release_did(case):
    corpus = Analyzer(case["languages"], version=1).analyze_texts([case["text"]])
    stems = [corpus.lexicon.stems[i] for i in corpus.stem]
    columns = stems, corpus.start, corpus.end, owners(corpus.sentence_ptr), corpus.stop.astype(int)
    words = [":".join(map(str, word)) for word in zip(*columns, strict=True)]
    assert words == case["words"].split()
    assert corpus.searched.stem.tolist() == corpus.stem[~corpus.stop].tolist()


def test_a_released_model_reads_with_analysis_1():
    assert Model.load(HERE.parent / "model" / "released" / "format-2.model").analyzer.version == 1
