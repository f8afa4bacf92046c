"""The neural scorer of Taghipour and Ng (2016). It needs the extra `neural`."""

from .scorer import Neural

__all__ = ["Neural"]
