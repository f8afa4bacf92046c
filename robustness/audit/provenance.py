"""What a report records so that its audit can be repeated."""

from importlib.metadata import version
from pathlib import Path
from typing import Any

from robustness.audit.lineup import Lineup
from robustness.audit.options import Options
from robustness.language import model
from robustness.measures.report import Versions
from robustness.plugins.registry import DISTRIBUTION

_NO_BEARING_ON_FIGURES = {"jobs", "out", "overwrite", "cache_dir"}


def recorded_options(options: Options, attacks: int) -> dict[str, Any]:
    """The options that decide the figures, as JSON."""
    given = {name: value for name, value in options if name not in _NO_BEARING_ON_FIGURES}
    return {name: _as_json(value) for name, value in {**given, "attacks": attacks}.items()}


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value if isinstance(value, str | int | float | None) else str(value)


def versions(lineup: Lineup, spacy_model: Path | None) -> Versions:
    """The versions of this package, the plugins, and the models that were loaded."""
    models = {}
    if spacy_model is not None:
        models = {"spacy": version("spacy"), "spacy_model": model.identity(spacy_model)}
        models["scikit-learn"] = version("scikit-learn")
    return Versions(
        package=version(DISTRIBUTION),
        plugins={plugin.name: f"{plugin.package} {plugin.version}" for plugin in lineup.plugins},
        models=models,
    )
