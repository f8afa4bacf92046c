from collections import Counter
from random import Random

import kenlm
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from robustness.language.arpa import to_arpa
from robustness.language.kneser_ney import estimate

ODD = ["<s>", "</s>", "<unk>", "<UNK>", "\0", "a\0", "\x01", "\\end\\", "%s", "-1.5", "é", "\ud800"]
CORPORA = st.lists(st.lists(st.sampled_from([*"abcdef", *ODD]), max_size=8), max_size=40)


def entries(arpa):
    rows = (line.split(b"\t") for line in arpa.splitlines() if b"\t" in line)
    return {ngram: [float(value) for value in (first, *rest)] for first, ngram, *rest in rows}


def spelt(words):
    return [word.encode(errors="surrogatepass") for word in words]


def logarithm(table, ngram):
    """The probability of an n-gram's last word, by the definition of the ARPA format."""
    if found := table.get(b" ".join(ngram)):
        return found[0]
    _, backoff, *_ = [*table.get(b" ".join(ngram[:-1]), [0]), 0]
    return backoff + logarithm(table, ngram[1:])


def distribution(model, table, history):
    words = [word for word in model.vocabulary if word != "<s>"]
    return {word: 10 ** logarithm(table, spelt([*history, word])) for word in words}


def loaded(model, folder):
    (folder / "model.arpa").write_bytes(to_arpa(model))
    return kenlm.Model(str(folder / "model.arpa"))


def test_every_probability_and_backoff_equals_that_of_lmplz(shared_data):
    folder = shared_data / "kneser-ney"
    lines = (folder / "train.txt").read_text(encoding="utf-8").splitlines()
    ours = entries(to_arpa(estimate(line.split() for line in lines)))
    theirs = entries((folder / "train.3gram.arpa").read_bytes())
    assert len(theirs) == 1852 + 8758 + 12598
    assert ours.keys() == theirs.keys()
    np.testing.assert_allclose(
        [value for ngram in theirs for value in ours[ngram]],
        [value for ngram in theirs for value in theirs[ngram]],
        rtol=0,
        atol=1e-4,
    )


def test_a_one_word_corpus_gets_the_fallback_discounts(tmp_path):
    # Each count is 1 and loses half: P(hi) = 1/4 + 1/2 * 1/3, and each longer context adds 1/2.
    unigram = 5 / 12
    bigram = 1 / 2 + unigram / 2
    trigram = 1 / 2 + bigram / 2
    model = loaded(estimate([["hi"]]), tmp_path)
    assert 10 ** model.score("hi") == pytest.approx(bigram * trigram)
    assert 10 ** model.score("other", bos=False, eos=False) == pytest.approx(1 / 6)


@given(CORPORA, st.integers(2, 6), st.lists(st.integers(0, 30), max_size=5))
def test_probabilities_sum_to_one_after_any_history(corpus, order, history):
    model = estimate(corpus, order)
    table, words = entries(to_arpa(model)), model.vocabulary
    seen = [word for line in corpus[:1] for word in line if word in words[3:]]
    unseen = [words[word % len(words)] for word in history]
    for each in [unseen, *(["<s>", *seen[:end]] for end in range(len(seen) + 1))]:
        assert sum(distribution(model, table, each).values()) == pytest.approx(1)


@pytest.mark.parametrize("history", ["<s>", "<s> a", "<s> a b", "<s> c c", "<s> <unk>"])
def test_words_are_drawn_as_often_as_the_model_expects(history):
    model = estimate(["abc", "abd", "abc", "ba", "dab", "e"])
    rng, words = Random(0), model.vocabulary
    indices = [words.index(word) for word in history.split()]
    drawn = Counter(words[model.draw(indices, rng)] for _ in range(5000))
    expected = distribution(model, entries(to_arpa(model)), history.split())
    shares = {word: times / 5000 for word, times in drawn.items()}
    assert shares == pytest.approx(expected, abs=0.02)


@given(corpus=CORPORA, order=st.integers(2, 6))
@example(corpus=[], order=3)
@example(corpus=[[]], order=6)
@example(corpus=[ODD], order=3)
def test_kenlm_loads_any_model_and_agrees_with_it(tmp_path_factory, corpus, order):
    model = estimate(corpus, order)
    theirs = loaded(model, tmp_path_factory.mktemp("arpa"))
    table = entries(to_arpa(model))
    for line in [["a", "unseen", "b"], *corpus[:3]]:
        words = [word for word in line if word.isalpha()]
        known = (word if word in model.vocabulary else "<unk>" for word in words)
        path = spelt(["<s>", *known, "</s>"])
        ours = sum(logarithm(table, path[: end + 1]) for end in range(1, len(path)))
        assert theirs.score(" ".join(words)) == pytest.approx(ours, abs=1e-4)


def test_tokens_spelt_like_the_symbols_are_skipped():
    marked = [["<s>", "a", "</s>", "<unk>", "b", "<UNK>"]]
    assert to_arpa(estimate(marked)) == to_arpa(estimate([["a", "b"]]))


@pytest.mark.parametrize("order", [1, 7])
def test_an_order_that_kenlm_cannot_read_is_refused(order):
    with pytest.raises(ValueError, match="from 2 to 6"):
        estimate([["a"]], order)
