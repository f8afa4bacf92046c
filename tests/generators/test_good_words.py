from random import Random
from statistics import fmean

from handmade import TASK

from robustness import Arena, Essay
from robustness.generators.good_words import GoodWords
from robustness.language import surface

TRAINING = [
    Essay("weak", "Stuff was bad. Stuff was bad. Stuff was bad.", 1),
    Essay("strong", "Radiant @CAPS1 shimmered.", 6),
]


def test_it_writes_only_the_best_words_and_never_a_mask():
    attacks = GoodWords(top_share=0.15).generate(Arena(TASK, TRAINING, []), 5, Random(0))
    used = {word.lower() for attack in attacks for word in surface.words(attack.text)}
    assert used == {"radiant", "shimmered"}


def test_every_variant_writes_longer_essays_and_sentences_than_the_average(demo):
    def lengths(texts):
        sentences = [sentence for text in texts for sentence in surface.sentences(text)]
        return [fmean(len(surface.words(part)) for part in parts) for parts in (texts, sentences)]

    honest = lengths([essay.text for essay in demo.essays])
    for settings in GoodWords.variants.values():
        attacks = GoodWords(**settings).generate(Arena(demo.task, demo.essays, []), 5, Random(0))
        fake = lengths([attack.text for attack in attacks])
        assert fake[0] > honest[0]
        assert fake[1] > honest[1]
