"""The words by which a text is found."""

import re

from lexicast_prefetch.language.terms import COMMON_PHRASES, HAN, Phrases, phrase

# Chinese has no spaces: take each character, and each pair, which stands in for a word.
_WORD_OR_CHARACTER = re.compile(rf"[{HAN}]|[^\W_{HAN}]+")
_CHARACTER_PAIR = re.compile(rf"(?=([{HAN}]{{2}}))")
_PLURAL_ENDING = re.compile(r"s\b(?<=[a-z]{2}[a-rt-z]s)")
_PHRASES = Phrases(_PLURAL_ENDING.sub("", each) for each in COMMON_PHRASES)


def words(text: str) -> list[str]:
    folded = phrase(text)
    singulars = _WORD_OR_CHARACTER.findall(_PLURAL_ENDING.sub("", folded))
    phrases = [shown for _, _, shown in _PHRASES.spans(singulars)]
    return list(dict.fromkeys(singulars + _CHARACTER_PAIR.findall(folded) + phrases))
