"""Reads word vectors from a file, in any of gensim's formats."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from gensim import utils
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors

from lexicast_prefetch.language.terms import phrase
from lexicast_prefetch.vectors.table import Table, standardised
from lexicast_shared.errors import SetupError

_MOST_OTHER_WORDS = 50_000
_FASTTEXT = (793712314).to_bytes(4, "little")
_PICKLE = b"\x80"
_HEADER = re.compile(rb"\d+ \d+\s*\n")


def vectors_in_file(path: Path, wanted: Collection[str]) -> Table:
    """The wanted terms, and the file's first words, which are its commonest."""
    try:
        keyed = _read(path)
        places: dict[str, int] = {}
        for place, key in enumerate(keyed.index_to_key):
            word = phrase(str(key))
            if word and (place < _MOST_OTHER_WORDS or word in wanted):
                places.setdefault(word, place)
        vectors = keyed.vectors[list(places.values())]
    except Exception as error:
        raise SetupError(f"gensim cannot read word vectors from {path}: {error}") from error
    if not vectors.size or not np.isfinite(vectors).all():
        raise SetupError(f"{path} holds no word vectors, or some that are not numbers")
    return Table(list(places), standardised(vectors))


def _read(path: Path) -> Any:
    with utils.open(path, "rb") as file:
        start = file.read(64)
    if not start.strip():
        raise ValueError("the file is empty")
    if start.startswith(_FASTTEXT):
        return load_facebook_vectors(str(path))
    if start.startswith(_PICKLE):
        saved = utils.SaveLoad.load(str(path))
        return getattr(saved, "wv", saved)
    return KeyedVectors.load_word2vec_format(
        str(path),
        binary=".bin" in path.suffixes,
        no_header=not _HEADER.match(start),
        unicode_errors="replace",
    )
