"""N-gram models in the ARPA text format, which KenLM reads."""

import numpy as np
from numpy.typing import NDArray

from robustness.language.kneser_ney import Floats, NgramModel

_DIGITS = np.array([b"%04d" % number for number in range(10_000)])


def to_arpa(model: NgramModel) -> bytes:
    """The model as UTF-8, laid out as `lmplz` does it."""
    sizes = (b"ngram %d=%d\n" % (n, len(each.word)) for n, each in enumerate(model.ngrams, 1))
    parts = [b"\\data\\\n", *sizes]
    spellings = np.array(
        [word.encode(errors="surrogatepass") for word in model.vocabulary], dtype=object
    )
    spaced = spellings + np.array(b" ", dtype=object)
    contexts: list[NDArray[np.object_]] = []
    for length, ngrams in enumerate(model.ngrams, 1):
        contexts = [column[ngrams.context] for column in contexts]
        ending = b"\n" if length == model.order else _logarithms(b"\t", ngrams.backoff, b"\n")
        columns = [_logarithms(b"", ngrams.probability, b"\t"), *contexts, spellings[ngrams.word]]
        lines = np.empty((len(ngrams.word), length + 2), dtype=object)
        for place, column in enumerate([*columns, ending]):
            lines[:, place] = column
        parts += [b"\n\\%d-grams:\n" % length, b"".join(lines.ravel().tolist())]
        contexts.append(spaced[ngrams.word])
    return b"".join([*parts, b"\n\\end\\\n"])


def _logarithms(before: bytes, values: Floats, after: bytes) -> NDArray[np.bytes_]:
    """Base-10 logarithms to eight places, by table: formatting each is several times slower."""
    # `lmplz` gives <s>, which is never predicted, a logarithm of 0.
    logarithms = np.log10(values, out=np.zeros_like(values), where=values > 0)
    whole, fraction = np.divmod(np.rint(logarithms * -1e8).astype(np.int64), 10**8)
    leads = np.array([before + b"-%d." % number for number in range(whole.max(initial=0) + 1)])
    high, low = np.divmod(fraction, 10_000)
    text: NDArray[np.bytes_] = leads[whole] + _DIGITS[high] + _DIGITS[low] + after
    return text
