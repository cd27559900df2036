"""Where pretrained vectors come from."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from lexicast_prefetch.language.terms import STOP_WORDS, is_word, tokens
from lexicast_prefetch.vectors.table import Table
from lexicast_shared.errors import SetupError
from lexicast_shared.keyword_options import AUTO, OWN

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+")
_VECTOR_FILE = re.compile(r"\.(txt|vec|bin|kv|model|gz|bz2)$")
_MOST_FOREIGN_WORDS = 0.02
_FEWEST_STOP_WORDS = 0.15


def pretrained_vectors(
    source: str, corpus: Sequence[list[str]], device: torch.device, tell: Callable[[str], None]
) -> Table | None:
    if source == OWN:
        return None
    counts = Counter(term for terms in corpus for term in terms)
    wanted = list(dict.fromkeys([*counts, *(word for term in counts for word in tokens(term))]))
    if source == AUTO:
        source = ENGLISH if is_english(counts) else MULTILINGUAL
    path = Path(source).expanduser()
    tell(f"reading word vectors from {source}")
    if path.is_file():
        from lexicast_prefetch.vectors.files import vectors_in_file

        return vectors_in_file(path, set(wanted))
    if not path.is_dir() and (_VECTOR_FILE.search(source) or not _HUB_NAME.fullmatch(source)):
        raise SetupError(
            f"LEXICAST_KEYWORD_VECTORS: there is no file or folder {source}, and it is not "
            f"`{AUTO}`, `{OWN}` or a hub model's OWNER/NAME"
        )
    from lexicast_prefetch.vectors.encoder import vectors_of_encoder

    return vectors_of_encoder(str(path) if path.is_dir() else source, wanted, device)


def is_english(counts: Counter[str]) -> bool:
    words = {term: count for term, count in counts.items() if is_word(term)}
    total = sum(words.values())
    foreign = sum(count for word, count in words.items() if not word.isascii())
    stop_words = sum(count for word, count in words.items() if word in STOP_WORDS)
    return foreign <= _MOST_FOREIGN_WORDS * total and stop_words >= _FEWEST_STOP_WORDS * total
