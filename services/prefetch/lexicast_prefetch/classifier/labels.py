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
    commonest = {phrase(OTHER): OTHER}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        commonest.setdefault(phrase(label), label)
    return {label: commonest[phrase(label)] for label in counts}


def relation_of(label: str) -> tuple[str, bool]:
    """The name in a label such as Cause-Effect(e2,e1), and whether it runs from e1 to e2."""
    directed = _DIRECTION.fullmatch(label)
    return (directed[1], directed[2] == "1") if directed else (label, True)
