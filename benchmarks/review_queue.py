"""How many labels the review queue saves, beside labelling in random order. Needs no cluster.

A training split starts with no label and no label name. A simulated reviewer gives the true labels
of the queue's first 100 records, a model is learned, and so on. Each is judged on the test split.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import mean

import common
from common import Row, load, table

from es_keyphrase.model import Model, Settings, learn
from es_keyphrase.model.teaching import pool_size, teaching_order
from es_keyphrase.text.records import Fields, Record

_ROUND = 100
_RANDOM = 1_000  # labels whose accuracy is to be reached


def records_of(rows: Sequence[Row]) -> list[Record]:
    return [Fields().record(row, str(number)) for number, row in enumerate(rows)]


def accuracy(model: Model, test: Sequence[Record]) -> float:
    answers = model.read(test).classify("weights", evidence=False)
    given = (tuple(row["label"] for row in answer["labels"]) for answer in answers)
    return 100 * mean(labels == it.labels for labels, it in zip(given, test, strict=True))


def rounds(train: Sequence[Record], dice: random.Random) -> Iterator[tuple[int, Model]]:
    """Yield the number of labels and the model after each round. Pools are drawn as by `review`."""
    left = {it.id: replace(it, labels=()) for it in train}
    truth, decided = {it.id: it for it in train}, list[Record]()
    model = learn(dice.sample(list(left.values()), _ROUND), Settings())
    while left:
        pool = dice.sample(list(left.values()), min(pool_size(_ROUND), len(left)))
        examples = Counter(label for record in decided for label in record.labels)
        for place in teaching_order(model, pool, _ROUND, decided, examples):
            decided.append(truth[left.pop(pool[place].id).id])
        model = learn(decided, Settings())
        yield len(decided), model


def simulate(
    train: Sequence[Record], test: Sequence[Record], sizes: Sequence[int], seeds: int
) -> list[float]:
    """Return the mean accuracies of random labels, and then of the queue's at each size."""
    runs = []
    for seed in range(seeds):
        dice = random.Random(seed)
        drawn = dice.sample(train, _RANDOM)
        run = [accuracy(learn(drawn[:size], Settings()), test) for size in (_RANDOM, max(sizes))]
        for size, model in rounds(train, dice):
            if size in sizes:
                run.append(accuracy(model, test))
            if size >= max(sizes):
                break
        runs.append(run)
    return [mean(column) for column in zip(*runs, strict=True)]


def main() -> None:
    parser = common.parser(__doc__)
    parser.add_argument("--sets", nargs="+", default=["banking77", "20ng"])
    parser.add_argument("--sizes", nargs="+", type=int, default=[500, 600, 700], help="of labels")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    sizes = sorted(options.sizes)

    def row(name: str) -> list[object]:
        train, test = (records_of(load(options.data, name, it)) for it in ("train", "test"))
        return [name, *simulate(train, test, sizes, options.seeds)]

    header = [f"random, {it:,}" for it in (_RANDOM, sizes[-1])] + [f"queue, {it}" for it in sizes]
    table(("set", *header), map(row, options.sets), f"Accuracy, mean of {options.seeds} runs")


if __name__ == "__main__":
    main()
