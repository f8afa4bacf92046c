"""The scorer of Mathias and Bhattacharyya (2018), one file a feature group."""

from .scorer import Goodness

__all__ = ["Goodness"]
