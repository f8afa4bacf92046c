"""Intervals and bounds."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev

from scipy.special import stdtrit


def t_interval(values: Sequence[float], tail: float = 0.025) -> tuple[float, float] | None:
    """Student's interval for the mean, leaving `tail` out on each side. It takes two values."""
    if len(values) < 2:
        return None
    half = float(stdtrit(len(values) - 1, 1 - tail)) * stdev(values) / sqrt(len(values))
    return fmean(values) - half, fmean(values) + half
