"""The two stored models. Reading them needs no torch."""

import zlib
from typing import NamedTuple

import msgspec

from lexicast_prefetch.classifier.examples import Example
from lexicast_prefetch.classifier.stored import Trained
from lexicast_prefetch.language.lexicon import Usage


class Link(msgspec.Struct, array_like=True):
    source: str
    relation: str
    target: str
    sentences: int
    inferred: bool

    def cursor(self) -> str:
        """Links are kept in this order."""
        name = "\t".join((self.source, self.relation, self.target))
        return f"{name[:100]} {zlib.crc32(name.encode()):08x}"


class KeywordModel(msgspec.Struct):
    digest: str = ""
    """Of the text and settings that it was trained from."""
    usage: Usage = msgspec.field(default_factory=Usage)
    classifier: Trained | None = None
    """None where there were too few labels to tell apart."""
    links: list[Link] = []


class Learnt(NamedTuple):
    model: KeywordModel
    rehearsal: KeywordModel
    held_out: list[Example]
