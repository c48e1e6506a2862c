"""Learning from a bounded sample of a collection of any size."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable

from ..core import limits
from ..text.records import Record


def balanced_sample(records: Iterable[Record]) -> tuple[list[Record], list[float]]:
    """Return records to learn from, in their first order, and how many each stands for.

    Within the limits that is all of them. Past them, the largest classes are thinned at random
    to a common size, so a rare class keeps every record. One pass, in bounded memory.
    """
    dice = random.Random(0)
    kept: defaultdict[str | bool, list[tuple[int, Record]]] = defaultdict(list)
    seen: Counter[str | bool] = Counter()
    cap = limits.LEARN_RECORDS
    count = size = 0
    for number, record in enumerate(records):
        stratum = min(record.labels, key=seen.__getitem__, default=bool(record.keywords))
        seen[stratum] += 1
        own = kept[stratum]
        if len(own) < cap:
            own.append((number, record))
            count += 1
            size += record.size
        elif (place := dice.randrange(seen[stratum])) < cap:
            size += record.size - own[place][1].size
            own[place] = number, record
        while cap > 1 and (count > limits.LEARN_RECORDS or size > limits.LEARN_CHARACTERS):
            cap = max(max(map(len, kept.values())) * 49 // 50, 1)
            for own in kept.values():
                while len(own) > cap:
                    place = dice.randrange(len(own))
                    own[place], own[-1] = own[-1], own[place]
                    count -= 1
                    size -= own.pop()[1].size
    chosen = sorted(
        (number, record, seen[stratum] / len(own))
        for stratum, own in kept.items()
        for number, record in own
    )
    return [record for _, record, _ in chosen], [weight for _, _, weight in chosen]
