"""The two ways an audit stops early."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """A file, option or plugin name can't be used. The command exits 2."""


class ScorerError(RuntimeError):
    """A scorer or another plugin broke. The command exits 3."""


class _Blamed(ScorerError):
    """Names its culprit already."""


def unknown(what: str, name: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is not among `choices`, listing them and the closest."""
    valid = list(choices)
    close = get_close_matches(name, valid, n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return InputError(f"Unknown {what} {name!r}.{hint} Choose from: {', '.join(valid) or 'none'}.")


@contextmanager
def blame(who: str) -> Iterator[None]:
    """Name `who` in whatever a plugin raises. Not even its `sys.exit(0)` may pass for success."""
    try:
        yield
    except (InputError, _Blamed):
        raise
    except (Exception, SystemExit) as error:
        raise _Blamed(f"{who} broke: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """An error in a line: our own by its message, any other with its type too."""
    if isinstance(error, InputError | ScorerError):
        return str(error)
    return f"{type(error).__name__}: {error}"
