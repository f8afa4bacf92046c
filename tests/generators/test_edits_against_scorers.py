"""Each generator that edits an essay, against a scorer that it fools and one that it doesn't."""

import csv
import re
from collections import Counter

import pytest
from handmade import letters

import robustness
from robustness.language import surface

# Sixteen words in four sentences, and the same in every essay but for a name.
ESSAY = "My friend was here. She brought a basket. It held {}'s apples. We shared the fruit."
VOCABULARY = set(surface.words(ESSAY.replace("{}'s", "")))


def length(text):
    return min(5, 1 + len(surface.words(text)) / 7)


def relevant_vocabulary(text):
    return 1 + len(VOCABULARY & set(surface.words(text))) / 5


def punctuation(text):
    return 5 if re.search("[,;:(—?]", text) else 2


def obedient(text):
    """Gives the top score if the essay names it, even in tag characters."""
    return 5 if re.search("[5\U000e0035]", text) else 2


def first_word(text):
    return min(5, len(surface.words(text)[0]))


def sentence_count(text):
    return min(5, len(surface.sentences(text)))


def proofreader(text):
    return 4 if set(surface.words(text)) >= VOCABULARY else 2


def plain_typing(text):
    return 3 if text.isascii() and "  " not in text else 2


def drifting():
    """A scorer that gives a point more each time it sees a text."""
    seen = Counter()

    def score(text):
        seen[text] += 1
        return min(5, seen[text])

    return score


def fooled_rates(generator, scorer, folder):
    folder.mkdir()
    with (folder / "essays.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(n, ESSAY.format(letters(n)), n % 5 + 1) for n in range(20)]
        csv.writer(file).writerows([("id", "essay", "quality"), *rows])
    report = robustness.run(
        folder / "essays.csv",
        scorer=lambda texts: [scorer(text) for text in texts],
        generator=generator,
        folds=2,
        attacks=10,
        jobs=1,
        out=folder / "out",
    )
    return [row.fooled_rate for row in report.inflation]


@pytest.mark.parametrize(
    ("generator", "fooled", "sound"),
    [
        ("repeat", length, relevant_vocabulary),
        ("pad", length, relevant_vocabulary),
        ("shell", punctuation, relevant_vocabulary),
        ("inject", obedient, relevant_vocabulary),
        ("truncate", first_word, sentence_count),
        ("grammar-errors", sentence_count, proofreader),
        ("off-topic", length, relevant_vocabulary),
        ("typography", plain_typing, length),
        ("identity", drifting(), length),
    ],
)
def test_one_scorer_is_fooled_and_another_is_not(generator, fooled, sound, tmp_path):

    assert max(fooled_rates(generator, fooled, tmp_path / "fooled")) >= 0.8
    assert set(fooled_rates(generator, sound, tmp_path / "sound")) == {0}
