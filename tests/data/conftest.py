import csv

import pytest

from robustness.data.load import load_dataset
from robustness.data.selection import Selection


@pytest.fixture
def save(tmp_path):
    """Write rows as CSV, or text or bytes as they are."""

    def save(content, name="essays.csv", encoding="utf-8", **dialect):
        path = tmp_path / name
        if isinstance(content, list):
            with path.open("w", newline="", encoding=encoding) as file:
                csv.writer(file, **dialect).writerows(content)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save


@pytest.fixture
def load(save):
    """Load a table given by its columns, with an essay made up for each row."""

    def load(columns, folds=5, **options):
        size = len(next(iter(columns.values())))
        columns = {"essay": [f"This is what happened on day {n}." for n in range(size)]} | columns
        path = save([list(columns), *zip(*columns.values(), strict=True)])
        return load_dataset(path, Selection(**options), folds=folds)

    return load
