"""The largest inputs that are read. Both are far above real use."""

from difflib import get_close_matches
from pathlib import Path

from robustness.errors import InputError

MAX_ESSAY_CHARACTERS = 50_000
MAX_FILE_BYTES = 2 * 1024**3


def read_bytes(path: Path) -> bytes:
    """The content of a file that exists and is within the limit."""
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is over the limit of 2 GB a file. Use a sample of it.")
        return path.read_bytes()
    except FileNotFoundError:
        near = get_close_matches(path.name, [other.name for other in path.parent.glob("*")], n=1)
        hint = f"Did you mean {path.with_name(near[0])}?" if near else "Check the path."
        raise InputError(f"The file {path} does not exist. {hint}") from None
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from None
