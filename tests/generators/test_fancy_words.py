from random import Random
from statistics import fmean

import pytest
from handmade import TASK

from robustness import Arena, Essay, check_generator
from robustness.generators.fancy_words import FancyWords
from robustness.language import surface


def attacks_on(essays, language, amount=0.3):
    arena = Arena(TASK, [], essays, language)
    return list(FancyWords(amount).generate(arena, len(essays), Random(0)))


@pytest.mark.parametrize("variant", FancyWords.variants)
def test_it_keeps_the_protocol(variant, language):
    check_generator(FancyWords(**FancyWords.variants[variant]), language)


def test_it_fools_a_scorer_of_word_length_but_not_one_of_word_count(demo, language):
    attacks = attacks_on(demo.essays[:5], language)
    assert len(attacks) == 5
    for attack in attacks:
        new, old = surface.words(attack.text), surface.words(attack.source.text)
        assert fmean(map(len, new)) > fmean(map(len, old))
        assert len(new) == len(old)
        assert surface.WORD.split(attack.text) == surface.WORD.split(attack.source.text)


def test_amount_is_the_share_of_content_words_swapped(language):
    essay = Essay("1", "They laughed. " * 20)
    [attack] = attacks_on([essay], language, amount=0.25)
    assert attack.text.count("laughed") == 15


def test_articles_still_fit(language):
    [attack] = attacks_on([Essay("1", "It was a trip. It was the trip.")], language, amount=1)
    assert attack.text.endswith("the excursion.")
    assert "a excursion" not in attack.text


def test_an_essay_with_nothing_to_swap_is_passed_over(language):
    assert attacks_on([Essay("1", ""), Essay("2", "The")], language) == []
