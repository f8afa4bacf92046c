from itertools import pairwise
from random import Random

from robustness.data.essays import Essay, Scale, Task
from robustness.generators.ngram import Ngram
from robustness.plugins.generator import Arena


def drawn(text, order=3):
    rng = Random(0)
    arena = Arena(Task("1", "style", Scale(1, 6)), [Essay("1", text)], [])
    sampler = Ngram(order).sampler(arena, rng)
    return [sampler(rng) for _ in range(300)]


def test_a_word_depends_on_as_many_before_it_as_the_order_allows():
    def crossed(order):
        sentences = drawn("Cats often purr. Dogs often bark. " * 50, order)
        return sum(tokens[:3] == ["Cats", "often", "bark"] for tokens in sentences)

    assert crossed(order=2) > 50
    assert crossed(order=3) < 5


def test_smoothing_joins_words_that_never_met():
    pairs = {pair for tokens in drawn("Cats purr. Dogs bark.") for pair in pairwise(tokens)}
    assert ("Cats", "bark") in pairs


def test_what_was_typed_as_one_word_is_drawn_as_one():
    words = {word for tokens in drawn("@CAPS1's well-known 7:30 joke?!") for word in tokens}
    assert words == {"@CAPS1's", "well-known", "7:30", "joke", "?!"}
