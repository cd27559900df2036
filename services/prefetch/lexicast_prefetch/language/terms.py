"""Splits text into terms: words, punctuation, and phrases that are kept whole."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import product

HAN = "\u3400-\u9fff"
HAN_CHARACTER = re.compile(f"[{HAN}]")
_TOKEN = re.compile(rf"([{HAN}]+)|([^\W_{HAN}]+|[^\w\s])")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_LONGEST_PHRASE = 8


def phrase(text: str) -> str:
    """The form in which keywords are compared and shown."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def tokens(text: str) -> list[str]:
    found = []
    for chinese, other in _TOKEN.findall(phrase(text).replace("’", "'")):
        if other:
            found.append(other)
        else:
            import rjieba  # its dictionary is slow to load, and most text never needs it

            found += rjieba.cut(chinese)
    return found


def sentences(text: str) -> list[str]:
    return [stripped for each in _SENTENCE_END.split(text) if (stripped := each.strip())]


def is_word(term: str) -> bool:
    return any(map(str.isalnum, term))


def joined(left: str, right: str) -> str:
    """Chinese takes no space, so a phrase matches however its characters were segmented."""
    chinese = HAN_CHARACTER.match(right) or HAN_CHARACTER.match(left[-1])
    return left + right if chinese else f"{left} {right}"


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        self._shown: dict[str, str] = {}
        self._beginnings: set[str] = set()
        for shown in phrases:
            parts = [other or chinese for chinese, other in _TOKEN.findall(shown.replace("’", "'"))]
            if not 0 < len(parts) <= _LONGEST_PHRASE:
                continue
            key = ""
            for part in parts:
                for unit in part if HAN_CHARACTER.match(part) else [part]:
                    self._beginnings.add(key)
                    key = joined(key, unit) if key else unit
            self._shown[key] = shown

    def spans(self, tokens: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """The longest phrases from left to right, each with its start and end."""
        free = 0
        for start in [at for at, token in enumerate(tokens) if token in self._beginnings]:
            if start < free:
                continue
            key, longest = tokens[start], None
            for end in range(start + 1, len(tokens)):
                key = joined(key, tokens[end])
                if key in self._shown:
                    longest = (start, end + 1, self._shown[key])
                if key not in self._beginnings:
                    break
            if longest:
                free = longest[1]
                yield longest

    def merge(self, tokens: list[str]) -> list[str]:
        merged: list[str] = []
        done = 0
        for start, end, shown in self.spans(tokens):
            merged += [*tokens[done:start], shown]
            done = end
        return merged + tokens[done:]


def _listed(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


STOP_WORDS = frozenset(_listed("stop_words.txt").split())
COMMON_PHRASES = [
    " ".join(forms)
    for line in _listed("phrases.txt").splitlines()
    if not line.startswith("#")
    for forms in product(*(word.split("|") for word in line.split()))
]
