"""Labels as people write them."""

import re
from collections import Counter
from collections.abc import Iterable

from lexicast_prefetch.language.terms import phrase

OTHER = "Other"
_DIRECTION = re.compile(r"(.+?)\s*\(\s*e([12])\s*,\s*e[12]\s*\)", re.IGNORECASE)


def spellings(labels: Iterable[str]) -> dict[str, str]:
    """Maps each label to its commonest spelling, letter case and spacing aside."""
    counts = Counter(labels)
    names = {phrase(OTHER): OTHER}
    endings: dict[tuple[str, bool], str] = {}
    spelt = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        name, forward = relation_of(label)
        key, ending = phrase(name), label.removeprefix(name)
        ending = ending and endings.setdefault((key, forward), ending)
        spelt[label] = names.setdefault(key, name) + ending
    return spelt


def relation_of(label: str) -> tuple[str, bool]:
    """The name in a label such as Cause-Effect(e2,e1), and whether it runs from e1 to e2."""
    directed = _DIRECTION.fullmatch(label)
    return (directed[1], directed[2] == "1") if directed else (label, True)
