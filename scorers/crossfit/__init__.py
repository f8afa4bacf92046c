"""Goodness without its leak, under a ridge regression."""

from .scorer import Crossfit

__all__ = ["Crossfit"]
