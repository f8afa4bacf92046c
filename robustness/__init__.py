"""Adversarial robustness testing for automated essay scorers.

The names below are the public API; the modules behind them may change. Each is imported on first
use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from robustness.api import assert_robust as assert_robust
    from robustness.api import compare as compare
    from robustness.api import dry_run as dry_run
    from robustness.api import generate as generate
    from robustness.api import list_plugins as list_plugins
    from robustness.api import report as report
    from robustness.api import run as run
    from robustness.api import setup as setup
    from robustness.data.essays import Essay as Essay
    from robustness.data.essays import Scale as Scale
    from robustness.data.essays import Task as Task
    from robustness.errors import InputError as InputError
    from robustness.errors import ScorerError as ScorerError
    from robustness.explaining import explain as explain
    from robustness.keeping.fitting import fit as fit
    from robustness.keeping.scoring import score as score
    from robustness.measures.report import Report as Report
    from robustness.plugins.conformance import check_defense as check_defense
    from robustness.plugins.conformance import check_generator as check_generator
    from robustness.plugins.conformance import check_scorer as check_scorer
    from robustness.plugins.defense import Drill as Drill
    from robustness.plugins.defense import Shield as Shield
    from robustness.plugins.generator import Arena as Arena
    from robustness.plugins.generator import Attack as Attack
    from robustness.plugins.generator import Kind as Kind
    from robustness.plugins.oracle import Oracle as Oracle
    from robustness.plugins.scorer import Score as Score
    from robustness.scaffold import init as init

_HOMES = {
    "api": (
        "assert_robust",
        "compare",
        "dry_run",
        "generate",
        "list_plugins",
        "report",
        "run",
        "setup",
    ),
    "data.essays": ("Essay", "Scale", "Task"),
    "errors": ("InputError", "ScorerError"),
    "explaining": ("explain",),
    "keeping.fitting": ("fit",),
    "keeping.scoring": ("score",),
    "measures.report": ("Report",),
    "plugins.conformance": ("check_defense", "check_generator", "check_scorer"),
    "plugins.defense": ("Drill", "Shield"),
    "plugins.generator": ("Arena", "Attack", "Kind"),
    "plugins.oracle": ("Oracle",),
    "plugins.scorer": ("Score",),
    "scaffold": ("init",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
