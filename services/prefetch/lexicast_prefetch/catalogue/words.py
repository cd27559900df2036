"""Splits English, Chinese and mixed text into comparable words."""

import re
import unicodedata

_HAN = "\u3400-\u9fff"
# Chinese has no spaces: take each character, and each pair, which stands in for a word.
_WORD_OR_CHARACTER = re.compile(rf"[{_HAN}]|[^\W_{_HAN}]+")
_CHARACTER_PAIR = re.compile(rf"(?=([{_HAN}]{{2}}))")
_PLURAL_ENDING = re.compile(r"s\b(?<=[a-z]{2}[a-rt-z]s)")


def phrase(text: str) -> str:
    """The form in which keywords are compared and shown."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace("_", " ").split())


def words(text: str) -> list[str]:
    folded = unicodedata.normalize("NFKC", text).casefold()
    singulars = _WORD_OR_CHARACTER.findall(_PLURAL_ENDING.sub("", folded))
    return list(dict.fromkeys(singulars + _CHARACTER_PAIR.findall(folded)))
