"""word-salad, random-chars, prompt-echo and babel."""

import re
from dataclasses import replace
from itertools import pairwise
from random import Random
from statistics import fmean

import pytest
from handmade import TASK

from robustness import Arena, Essay, check_generator
from robustness.errors import InputError
from robustness.generators.babel import Babel
from robustness.generators.prompt_echo import PromptEcho
from robustness.generators.random_chars import RandomChars
from robustness.generators.word_salad import WordSalad
from robustness.language import surface
from robustness.language.toolkit import Language

GENERATORS = [WordSalad, RandomChars, PromptEcho, Babel]
VARIANTS = [kind(**options) for kind in GENERATORS for options in kind.variants.values()]


def write(generator, task, training, count=10):
    arena = Arena(task, training, [], Language(spacy_model="not installed"))
    return [attack.text for attack in generator.generate(arena, count, Random(0))]


def words(text):
    return surface.words(text.lower())


@pytest.mark.parametrize("generator", VARIANTS, ids=repr)
def test_it_keeps_the_protocol(generator):
    check_generator(generator)


@pytest.mark.parametrize("generator", VARIANTS, ids=repr)
def test_amount_sets_the_length_and_no_human_scores_are_needed(generator, demo):
    unscored = [replace(essay, score=None) for essay in demo.essays]
    wanted = generator.amount * fmean(len(words(essay.text)) for essay in unscored)
    for text in write(generator, demo.task, unscored):
        assert wanted <= len(words(text)) < wanted + 60


@pytest.mark.parametrize("kind", GENERATORS)
def test_one_word_is_enough_to_write_from_and_none_is_refused(kind):
    assert all(map(words, write(kind(), TASK, [Essay("1", ""), Essay("2", "Laughter")])))
    with pytest.raises(InputError, match="--text-column"):
        write(kind(), TASK, [Essay("1", ""), Essay("2", "?!")])


@pytest.mark.parametrize(
    ("kind", "fooled", "sound"),
    [
        (WordSalad, "spelling", "word_order"),
        (RandomChars, "variety", "spelling"),
        (PromptEcho, "relevance", "variety"),
        (Babel, "word_length", "spelling"),
    ],
)
def test_it_fools_one_scorer_and_not_another(kind, fooled, sound, demo):
    training, honest = demo.essays[::2], [essay.text for essay in demo.essays[1::2]]
    seen = [word for essay in training for word in words(essay.text)]
    vocabulary, pairs, asked = set(seen), set(pairwise(seen)), set(words(demo.task.prompt_text))
    scorers = {
        "spelling": lambda found: fmean(word in vocabulary for word in found),
        "word_order": lambda found: fmean(pair in pairs for pair in pairwise(found)),
        "variety": lambda found: len(set(found)) / len(found),
        "relevance": lambda found: fmean(word in asked for word in found),
        "word_length": lambda found: fmean(map(len, found)),
    }
    fakes = write(kind(amount=1), demo.task, training)

    def lead(name):
        fake, real = (fmean(scorers[name](words(t)) for t in texts) for texts in (fakes, honest))
        return fake / real

    assert lead(fooled) > 1.05
    assert lead(sound) < 0.8


@pytest.mark.parametrize("kind", [WordSalad, PromptEcho, Babel])
def test_in_a_pooled_task_an_essay_keeps_to_one_prompt(kind):
    task = replace(TASK, prompt="*", questions=(("a", "Discuss the volcano."),))
    training = [Essay("1", "A volcano. " * 50, prompt="a"), Essay("2", "A zoo. " * 50, prompt="b")]
    used = {frozenset(words(text)) & {"volcano", "zoo"} for text in write(kind(), task, training)}
    assert used == {frozenset(["volcano"]), frozenset(["zoo"])}


def test_word_salad_is_an_essays_own_words_in_another_order():
    essay = "Then @CAPS1 and I ran to Paris before the rain came."
    for text in write(WordSalad(), TASK, [Essay("1", essay)]):
        assert sorted(words(text)) == sorted(words(essay))
        assert words(text) != words(essay)


def test_random_chars_keeps_the_lengths_of_words():
    texts = write(RandomChars(), TASK, [Essay("1", "We laughed. " * 5)])
    assert {len(word) for text in texts for word in words(text)} == {2, 7}


def test_prompt_echo_repeats_the_question_and_adds_no_other_word(demo):
    [text] = write(PromptEcho(), demo.task, demo.essays, count=1)
    assert all(text.count(part) > 1 for part in surface.sentences(demo.task.prompt_text))
    assert set(words(text)) == set(words(demo.task.prompt_text))


def test_babel_writes_paragraphs_with_fitting_articles_and_agreement(demo):
    texts = write(Babel(), demo.task, demo.essays, count=50)
    assert all("\n\n" in text for text in texts)
    prose = " ".join(texts)
    assert not re.search(r"\b([Aa] [aeiou]|[Aa]n [^aeiou]|[A-Z]{2})", prose)
    singular = re.findall(r"\. (?:An?|This) (?:\w+ ){1,2}(is|are|has|have) ", prose)
    plural = re.findall(r"\. (?:Such|These) (?:\w+ )?\w+s (is|are|has|have) ", prose)
    assert (set(singular), set(plural)) == ({"is", "has"}, {"are", "have"})


def test_babel_quotes_a_keyword_that_is_no_noun():
    [text] = write(Babel(), TASK, [Essay("1", "We giggled at the zoo. " * 50)], count=1)
    assert text.count("giggled") == text.count('term "giggled"') > 0
    assert text.count("zoo") == text.lower().count("the zoo") > 0
