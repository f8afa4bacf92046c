"""A scorer as a function: a point for every ten words, from 1 to 6."""


def score(texts):
    return [min(6, max(1, len(text.split()) / 10)) for text in texts]
