"""Rebuild reports/paper: the paper's experiments on ASAP, with its figures beside ours.

python benchmarks/paper.py path/to/training_set_rel3.tsv
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from statistics import fmean

from publishing import REPORTS, audit, publish

from robustness import Report
from robustness.render import wording
from robustness.render.markdown import table
from robustness.scorers.goodness import Goodness

TRAITS = {"style": "Style", "word_choice": "Word choice", "sentence_fluency": "Fluency"}
PAPER_QWK = {
    "content-words": (0.2259, 0.3323, 0.3586),
    "all-words": (0.2821, 0.3557, 0.3984),
    "words-phrases": (0.0792, 0.1785, 0.2241),
    "no-goodness": (0.5485, 0.3433, 0.3886),
    "all": (0.5617, 0.4233, 0.4443),
}
PAPER_HUMAN = (0.5444, 0.4816, 0.5091)
PAPER_INCREASE = {"all-words": (1.20, 2.05, 1.96), "all": (0.42, 1.36, 1.22)}

Kappas = dict[str, list[float]]


def mean_kappas(asap: Path) -> Kappas:
    """Each feature set's QWK by trait, and `length`'s, over both raters and three seeds."""
    runs = defaultdict(list)
    for rater, seed in product((1, 2), range(3)):
        report = audit(
            asap,
            scorer=["goodness", "length"],
            feature_set=Goodness.feature_sets,
            generator="permute",
            attacks=1,
            rater=rater,
            seed=seed,
        )
        for row in report.accuracy:
            runs[row.feature_set or row.scorer, row.trait].append(row.qwk)
    return {name: [fmean(runs[name, trait]) for trait in TRAITS] for name, _ in runs}


def accuracy_rows(kappas: Kappas, report: Report) -> Iterator[list[str]]:
    for name, paper in PAPER_QWK.items():
        yield [
            f"`{name}`",
            *(f"{a:.3f} ({b:.3f})" for a, b in zip(kappas[name], paper, strict=True)),
        ]
    yield ["`length` scorer", *(f"{value:.3f}" for value in kappas["length"])]
    human = {row.trait: row.human_qwk for row in report.accuracy}
    pairs = zip(TRAITS, PAPER_HUMAN, strict=True)
    yield ["Rater 1 against rater 2", *(f"{human[t]:.4f} ({paper:.4f})" for t, paper in pairs)]


def ablation_rows(kappas: Kappas) -> Iterator[list[str]]:
    for name, own in kappas.items():
        if name.startswith("all-minus-"):
            pairs = zip(own, kappas["all"], strict=True)
            yield [f"`{name}`", *(f"{less:.3f} ({less - whole:+z.3f})" for less, whole in pairs)]


def attack_rows(report: Report) -> Iterator[list[str]]:
    cells = defaultdict(list)
    for row in report.inflation:
        if row.generator == "good-words":
            cells[row.feature_set, row.variant].append(wording.increase(row))
    for name, paper in PAPER_INCREASE.items():
        for (feature_set, variant), figures in cells.items():
            if feature_set == name:
                yield [f"`{name}`, {variant}", *figures]
        yield [f"`{name}`, the paper", *(f"{value:+.2f}" for value in paper)]


def main(asap: Path) -> None:
    report = audit(asap)
    publish(report, "paper")
    kappas = mean_kappas(asap)
    traits = list(TRAITS.values())
    page = [
        "# The paper's figures beside ours",
        "Mathias and Bhattacharyya (2018) on ASAP prompts 7 and 8 (Hewlett Foundation, scored by "
        "its human raters). [The method page](../../docs/method.md) states every difference from "
        "the paper. [The audit](report.md) has all four generators.",
        "## Accuracy",
        "Mean QWK over five folds, raters 1 and 2 and seeds 0 to 2. The paper's is in brackets.",
        table(["Feature set", *traits], accuracy_rows(kappas, report)),
        "## Ablations",
        "The same runs, with the change from `all` in brackets.",
        table(["Feature set", *traits], ablation_rows(kappas)),
        "## The good-words attack",
        "Mean points above the median human score, with the 95% interval: rater 1, seed 0, 50 "
        "essays a cell. The medians leave 1 point of room on style and 2 on the other traits, so "
        "the paper's 1.20 and 2.05 can't be reached under its own definition.",
        table(["Feature set, variant", *traits], attack_rows(report)),
    ]
    (REPORTS / "paper" / "README.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
