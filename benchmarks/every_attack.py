"""Rebuild reports/catalogue: every generator against `goodness` and `length` on ASAP.

python benchmarks/every_attack.py path/to/training_set_rel3.tsv
"""

import sys
from pathlib import Path

from publishing import audit, publish

OPTIONS = {
    "scorer": ["goodness", "length"],
    "feature_set": "all",
    "generator": "all",
    # Each of `search`'s queries costs `goodness` a parse, which is most of the run.
    "attacks": 30,
}


def main(asap: Path) -> None:
    publish(audit(asap, **OPTIONS), "catalogue")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
