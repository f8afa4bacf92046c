"""The Python API. Each function does what the command of the same name does."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from robustness.audit.options import Options
from robustness.audit.progress import Progress
from robustness.audit.run import run_audit
from robustness.errors import InputError
from robustness.language import model
from robustness.measures.report import Report
from robustness.plugins import registry


def run(data: Any = None, **options: Any) -> Report:
    """Audit scorers on `data`: a path, a DataFrame, or None for the demo corpus.

    The keywords are the options of `robust run`, with underscores. One that may repeat takes a
    list or a single value.
    """
    return run_audit(data, Options.of(options), Progress())


def setup(spacy_model: str | None = None) -> Path:
    """Fetch the spaCy model unless it is there, and return its folder."""
    return model.locate(spacy_model)


@dataclass(frozen=True)
class PluginInfo:
    """An installed plugin. `problem` says why, if it can't be used."""

    role: str
    name: str
    summary: str = ""
    kind: str | None = None
    reference: str | None = None
    options: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    feature_sets: tuple[str, ...] = ()
    problem: str | None = None


def list_plugins() -> list[PluginInfo]:
    """Every installed scorer, generator and defense."""
    return [_info(role, name) for role in get_args(registry.Role) for name in registry.names(role)]


def _info(role: registry.Role, name: str) -> PluginInfo:
    try:
        plugin = registry.find(role, name)
    except InputError as error:
        return PluginInfo(role, name, problem=str(error))
    return PluginInfo(
        role,
        name,
        plugin.summary,
        kind=plugin.declares("kind") and str(plugin.declares("kind")),
        reference=plugin.declares("reference"),
        options=tuple(
            key if option.default in (option.empty, None) else f"{key}={option.default}"
            for key, option in plugin.options.items()
        ),
        variants=tuple(plugin.declares("variants", ())),
        feature_sets=tuple(plugin.declares("feature_sets", ())),
    )
