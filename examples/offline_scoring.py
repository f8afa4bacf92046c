"""Score the file that `robust generate` wrote, by word count.

python offline_scoring.py essays.jsonl scores.csv
"""

import csv
import json
import sys
from pathlib import Path


def main(essays: Path, scores: Path) -> None:
    with essays.open(encoding="utf-8") as lines, scores.open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["id", "score"])
        for row in map(json.loads, lines):
            table.writerow([row["id"], min(6, max(1, len(row["essay"].split()) / 10))])


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
