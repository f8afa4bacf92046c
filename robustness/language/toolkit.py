"""The one way for plugins to reach the parser and the word vectors."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from robustness.errors import InputError
from robustness.language import model
from robustness.language.analysis import TOKEN_FIELDS, Analysis
from robustness.language.cache import DiskCache
from robustness.language.vectors import Vectors, read_vectors

if TYPE_CHECKING:
    from robustness.language.parser import Parser

_ANALYSIS_FORMAT = 1
_TOKENS_IN_MEMORY = 3_000_000


@dataclass(frozen=True)
class Language:
    """Names a spaCy model, vectors and a cache folder. Each loads on first use, once a process."""

    spacy_model: str | None = None
    vectors_file: Path | None = None
    cache_dir: Path | None = None

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """The parse of each text. A text that was parsed before comes from memory or disk."""
        return _library(self.spacy_model, self.cache).analyse(texts)

    def lemma(self, word: str, tag: str) -> str:
        """The dictionary form of `word`, given its Penn Treebank tag."""
        return _parser(self.spacy_model).lemma(word.lower(), tag)

    def dictionary(self, word_class: str) -> frozenset[str]:
        """The dictionary forms that the model lists for NOUN, VERB, ADJ or ADV."""
        return _parser(self.spacy_model).dictionary(word_class)

    def tag_alone(self, words: Sequence[str]) -> list[str]:
        """The Penn Treebank tag that each word gets with no sentence around it."""
        return _parser(self.spacy_model).tag_alone(words)

    @property
    def vectors(self) -> Vectors:
        """The user's vectors if a file was named, else the spaCy model's."""
        if self.vectors_file is not None:
            return _file_vectors(self.vectors_file)
        return _model_vectors(self.spacy_model)

    @property
    def cache(self) -> DiskCache:
        return DiskCache((self.cache_dir or model.user_cache()) / "analyses")


class _Library:
    """The analyses of one model: the latest in memory, all of them on disk."""

    def __init__(self, spacy_model: str | None, disk: DiskCache) -> None:
        self._spacy_model = spacy_model
        self._disk = disk
        self._prefix = f"{_ANALYSIS_FORMAT} {model.fingerprint(model.locate(spacy_model))} "
        self._recent: OrderedDict[str, Analysis] = OrderedDict()
        self._tokens = 0

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        found: dict[str, Analysis] = {}
        new = []
        for text in dict.fromkeys(texts):
            if text in self._recent:
                found[text] = self._recent[text]
            elif (stored := self._disk.get(self._prefix + text)) is not None:
                found[text] = Analysis(text, np.frombuffer(stored, dtype=TOKEN_FIELDS))
            else:
                new.append(text)
        if new:
            for text, tokens in zip(new, _parser(self._spacy_model).parse(new), strict=True):
                self._disk.put(self._prefix + text, tokens.tobytes())
                found[text] = Analysis(text, tokens)
        for analysis in found.values():
            self._keep(analysis)
        return [found[text] for text in texts]

    def _keep(self, analysis: Analysis) -> None:
        if self._recent.pop(analysis.text, None) is None:
            self._tokens += len(analysis)
        self._recent[analysis.text] = analysis
        while self._tokens > _TOKENS_IN_MEMORY:
            self._tokens -= len(self._recent.popitem(last=False)[1])


_library = lru_cache(maxsize=1)(_Library)
_file_vectors = lru_cache(maxsize=1)(read_vectors)


@cache
def _parser(spacy_model: str | None) -> "Parser":
    from robustness.language.parser import Parser

    return Parser(model.locate(spacy_model))


@cache
def _model_vectors(spacy_model: str | None) -> Vectors:
    from spacy.strings import get_string_id

    vocab = _parser(spacy_model).nlp.vocab
    vectors = vocab.vectors
    if not vectors.key2row:
        raise InputError(
            f"The spaCy model {spacy_model} has no word vectors. Use {model.NAME}, or --vectors."
        )
    rows = vectors.key2row
    return Vectors(
        vectors.data,
        lru_cache(maxsize=200_000)(lambda word: rows.get(get_string_id(word), -1)),
        # The keys are in order of frequency, though the rows are not.
        lambda: (vocab.strings[key] for key in rows),
    )
