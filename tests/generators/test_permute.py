from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robustness.data.essays import Essay, Scale, Task
from robustness.generators.permute import Permute
from robustness.language import surface
from robustness.plugins.generator import Arena

PIECES = ["It", "ran", "A", "Mr.", "@CAPS1", ".", "?!", '"', ")", " ", " ", "\n", "\n\n", ". "]


def attacks(scored, count=1, seed=0):
    essays = [Essay(str(number), *each) for number, each in enumerate(scored)]
    arena = Arena(Task("1", "style", Scale(1, 6)), [], essays)
    return list(Permute().generate(arena, count, Random(seed)))


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(0, 99))
def test_the_same_sentences_come_back_in_another_order(ending, seed):
    text = f"We left. So did she. {ending}"
    [attack] = attacks([(text, 6)], seed=seed)
    before, after = surface.sentences(text), surface.sentences(attack.text)
    assert after != before
    assert sorted(after) == sorted(before)
    assert sorted(surface.words(attack.text)) == sorted(surface.words(text))


@pytest.mark.parametrize(
    ("text", "shuffled"),
    [
        ("We  left. @CAPS1 stayed!", "@CAPS1 stayed! We  left."),
        ("We left.\n\nShe stayed.\n", "She stayed.\n\nWe left.\n"),
        ("We left.She met Mr.@PERSON1.", "She met Mr.@PERSON1. We left."),
        ("We left. The end", "The end\n\nWe left."),
    ],
)
def test_two_sentences_always_swap_and_never_fuse(text, shuffled):
    assert {attacks([(text, 6)], seed=seed)[0].text for seed in range(10)} == {shuffled}


def test_victims_are_the_best_of_the_essays_that_can_be_shuffled():
    fixed = [(text, 6) for text in ["", "Hi", "?! ...", "Go. Go.", "Go. go!", "One. ."]]
    movable = [("We left. She stayed.", score) for score in [1, 2, 5, 3, 4]]
    assert sorted(each.source.score for each in attacks(fixed + movable, count=2)) == [4, 5]
    assert attacks(fixed, count=2) == []
