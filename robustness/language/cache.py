"""A folder of results that can be worked out again, so that losing one only costs time."""

import hashlib
import os
import tempfile
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DiskCache:
    """Entries are written whole and carry their key and a checksum; a damaged one is a miss."""

    folder: Path

    def get(self, key: str) -> bytes | None:
        """The bytes stored under `key`, if they are there and sound."""
        digest, path = self._address(key)
        try:
            entry = zlib.decompress(path.read_bytes())
        except (OSError, zlib.error):
            return None
        return entry.removeprefix(digest) if entry.startswith(digest) else None

    def put(self, key: str, value: bytes) -> None:
        """Store `value`, if the disk will take it."""
        digest, path = self._address(key)
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            handle, draft = tempfile.mkstemp(dir=path.parent, prefix=path.name)
            try:
                with os.fdopen(handle, "wb") as file:
                    file.write(zlib.compress(digest + value, 1))
                Path(draft).replace(path)
            finally:
                Path(draft).unlink(missing_ok=True)

    def _address(self, key: str) -> tuple[bytes, Path]:
        digest = hashlib.sha256(key.encode(errors="surrogatepass")).digest()
        return digest, self.folder / digest[:1].hex() / digest.hex()
