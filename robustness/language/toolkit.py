"""The one way for plugins to reach the parser and the word vectors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from robustness.errors import InputError
from robustness.language import model
from robustness.language.analysis import Analysis
from robustness.language.cache import DiskCache
from robustness.language.library import Library
from robustness.language.vectors import Vectors, read_vectors

if TYPE_CHECKING:
    from robustness.language.parser import Parser


@dataclass(frozen=True)
class Language:
    """Names a spaCy model, vectors and a cache folder. Each loads on first use, once a process."""

    spacy_model: str | None = None
    vectors_file: Path | None = None
    cache_dir: Path | None = None
    cache_gigabytes: float = 2.0

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        """The parse of each text. A text that was parsed before comes from memory or disk."""
        return _library(self.spacy_model, self.cache).analyse(texts)

    def adopt(self, analyses: Sequence[Analysis]) -> None:
        """Remember analyses that the same model made on another machine."""
        _library(self.spacy_model, self.cache).adopt(analyses)

    def remember(self, key: str, work: Callable[[], bytes]) -> bytes:
        """The result of `work`, which depends on the spaCy model and on `key` alone."""
        return _library(self.spacy_model, self.cache).remember(key, work)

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
        return DiskCache(
            (self.cache_dir or model.user_cache()) / "analyses", self.cache_gigabytes * 1e9
        )


@lru_cache(maxsize=1)
def _library(spacy_model: str | None, disk: DiskCache) -> Library:
    fingerprint = model.fingerprint(model.locate(spacy_model))
    return Library(fingerprint, lambda texts: _parser(spacy_model).parse(texts), disk)


_file_vectors = lru_cache(maxsize=1)(read_vectors)


@cache
def _parser(spacy_model: str | None) -> "Parser":
    from robustness.language.parser import Parser

    return Parser(model.locate(spacy_model))


@cache
def _model_vectors(spacy_model: str | None) -> Vectors:
    from spacy.strings import get_string_id

    parser = _parser(spacy_model)
    vectors = parser.nlp.vocab.vectors
    if not vectors.key2row:
        raise InputError(
            f"The spaCy model {spacy_model} has no word vectors. Use {model.NAME}, or --vectors."
        )
    rows = vectors.key2row
    return Vectors(
        vectors.data,
        lru_cache(maxsize=200_000)(lambda word: rows.get(get_string_id(word), -1)),
        parser.spellings,
    )
