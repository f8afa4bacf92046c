"""A scorer and a generator that `robust` finds by their entry points in pyproject.toml."""

from dataclasses import dataclass

from robustness import Attack, Kind


@dataclass(frozen=True)
class WordCount:
    """A point for every ten words."""

    words_a_point: int = 10

    def score(self, texts, task):
        return [task.scale.clip(len(text.split()) / self.words_a_point) for text in texts]


class SayTwice:
    """Follow an essay with a copy of itself."""

    kind = Kind.GAMING

    def generate(self, arena, count, rng):
        for essay in arena.victims(count, rng):
            yield Attack(f"{essay.text}\n\n{essay.text}", source=essay)
