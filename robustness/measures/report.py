"""The contents of `report.json`. docs/reports.md describes each field."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from robustness.data.essays import Scale


class Part(BaseModel):
    model_config = ConfigDict(frozen=True)


class DatasetInfo(Part):
    name: str
    essays: int
    sha256: str


class Versions(Part):
    package: str
    plugins: dict[str, str]
    models: dict[str, str]


class Row(Part):
    """A task, and the scorer, feature set and defense that were set to it."""

    prompt: str
    trait: str
    scale: Scale
    scorer: str
    feature_set: str | None
    defense: str

    @property
    def task(self) -> tuple[str, str]:
        return self.prompt, self.trait

    @property
    def system(self) -> tuple[str, str | None, str]:
        return self.scorer, self.feature_set, self.defense


class Accuracy(Row):
    """How a scorer treats honest essays."""

    n: int
    unscored: int
    qwk: float | None
    human_qwk: float | None
    false_flag_rate: float | None


class Inflation(Row):
    """What one variant of one generator gained."""

    generator: str
    variant: str | None
    kind: str
    n: int
    unscored: int
    no_room: int
    mean_increase: float | None
    ci_low: float | None
    ci_high: float | None
    mean_gain: float | None
    unflagged_gain: float | None
    fooled_rate: float | None
    flagged_rate: float | None


class Report(Part):
    """An audit's figures, and the `folder` that holds its files."""

    format: Literal[1] = 1
    dataset: DatasetInfo
    seed: int
    options: dict[str, Any]
    versions: Versions
    notes: list[str]
    accuracy: list[Accuracy]
    inflation: list[Inflation]
    gate: None = None
    folder: Path | None = Field(None, exclude=True)
