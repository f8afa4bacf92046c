"""The two ways an audit stops early."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file, option or plugin name can't be used. The command exits 2."""


class ScorerError(RuntimeError):
    """A scorer or another plugin broke. The command exits 3."""


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, listing them and the closest."""
    valid = list(choices)
    close = get_close_matches(name, valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(valid) or 'none'}.")
