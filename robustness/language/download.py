"""The child process that downloads the spaCy model from conda-forge into a scratch folder."""

import asyncio
import sys
from pathlib import Path

from rattler import Gateway, package_streaming
from rattler.networking import Client

from robustness.language.model import NAME, SHA256, VERIFIED, VERSION


async def download(scratch: Path) -> None:
    """Unpack the pinned archive into `scratch/package`, and mark it once its hash has matched."""
    digest = bytes.fromhex(SHA256)
    spec = f"spacy-model-{NAME} =={VERSION}"
    gateway = Gateway(cache_dir=scratch / "index")
    found = await gateway.query(["conda-forge"], ["noarch"], [spec], recursive=False)
    urls = [record.url for records in found for record in records if record.sha256 == digest]
    if not urls:
        raise LookupError(f"no build of {spec} has the expected checksum")
    received, _ = await package_streaming.download_and_extract(
        Client(), urls[0], scratch / "package", digest
    )
    if received != digest:
        raise ValueError("the download doesn't match its checksum")
    (scratch / VERIFIED).touch()


if __name__ == "__main__":
    try:
        asyncio.run(download(Path(sys.argv[1])))
    except Exception as error:
        sys.exit(str(error))
