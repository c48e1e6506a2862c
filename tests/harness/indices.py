"""An application's own index for the jobs that write, and ways to look into it."""

import random
import subprocess
import time
from contextlib import contextmanager

from elasticsearch import helpers

from .command import COMMAND

TOPICS = {
    "lung": ["mild asthma", "night cough", "inhaled steroid", "peak flow", "chest wheeze"],
    "bone": ["hip fracture", "bone density", "plaster cast", "knee swelling", "walking frame"],
    "I21.9": ["heart attack", "stent of 2.5 mm", "raised troponin", "chest pain", "beta blocker"],
}
ALWAYS = float("inf")


def records(number, seed=0, start=0):
    """Make labelled records, by id. `views` is a field that no model reads."""
    chance = random.Random(seed)
    made = {}
    for i in range(start, start + number):
        label = list(TOPICS)[i % len(TOPICS)]
        a, b, c = chance.sample(TOPICS[label], 3)
        text = f"The patient reports {a}. We noted {b} on day {i}, and later {c}."
        made[f"r{i}"] = {"title": a.capitalize(), "text": text, "labels": [label], "views": i}
    return made


def create(es, name, documents, **body):
    """Create an index as its own application would."""
    es.indices.create(index=name, **body)
    put(es, name, documents)
    return documents


def put(es, name, documents):
    actions = [{"_index": name, "_id": id, "_source": doc} for id, doc in documents.items()]
    helpers.bulk(es, actions, refresh=True)


def hits(es, name):
    es.indices.refresh(index=name)
    return es.search(index=name, size=10_000, seq_no_primary_term=True)["hits"]["hits"]


def stored(es, name):
    return {hit["_id"]: hit["_source"] for hit in hits(es, name)}


def theirs(es, name, object_name="keyphrase"):
    """The records without our object."""
    return {
        id: {key: value for key, value in source.items() if key != object_name}
        for id, source in stored(es, name).items()
    }


def ours(es, name):
    return {id: source.get("keyphrase") for id, source in stored(es, name).items()}


def writes_so_far(es, name):
    """Something that changes whenever a record is written."""
    return {(hit["_index"], hit["_id"], hit["_seq_no"]) for hit in hits(es, name)}


def with_stem(es, name, stem):
    query = {"term": {"keyphrase.stems": f"_{stem}"}}
    return {hit["_id"] for hit in es.search(index=name, query=query, size=10_000)["hits"]["hits"]}


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came to hold"
        time.sleep(0.1)


@contextmanager
def running(url, *args):
    """Start a command, and kill it at the end of the block if it has not ended."""
    command = [*COMMAND, *map(str, args), "--url", url]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def one_error(result):
    """Return the message of a command that failed as it should: plainly."""
    assert result.returncode != 0
    assert "Traceback" not in result.stderr
    (message,) = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    return message
