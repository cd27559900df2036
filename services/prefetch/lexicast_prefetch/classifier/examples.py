"""What a classifier learns from."""

from typing import NamedTuple


class Example(NamedTuple):
    text: str
    label: str
    source: str
    """Examples from one source are held out together."""


def can_classify(examples: list[Example]) -> bool:
    return len({each.label for each in examples}) > 1
