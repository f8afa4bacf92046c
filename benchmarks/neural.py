"""Rebuild reports/neural: the neural baseline on ASAP, with the paper's figures beside ours.

python benchmarks/neural.py path/to/training_set_rel3.tsv
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from paper import TRAITS
from publishing import REPORTS, audit, publish

from robustness import Report
from robustness.render import wording
from robustness.render.markdown import table
from robustness.scorers.neural import Neural

PAPER_QWK = (0.4902, 0.2511, 0.3463)


def accuracy_rows(report: Report) -> Iterator[list[str]]:
    rows = {row.trait: row for row in report.accuracy}
    yield ["`neural`", *(wording.figure(rows[trait].qwk, ".4f") for trait in TRAITS)]
    yield ["The paper's neural baseline", *(f"{value:.4f}" for value in PAPER_QWK)]
    yield ["Rater 1 against rater 2", *(wording.figure(rows[t].human_qwk, ".4f") for t in TRAITS)]


def setting_rows(ours: Neural) -> list[list[str]]:
    return [
        ["Vocabulary", f"at most {ours.vocabulary_size}, each met twice or more", "4000"],
        [
            "Embeddings",
            f"{ours.embedding_size} principal components of spaCy's vectors",
            "50 dimensions, pretrained",
        ],
        ["Convolution", f"{ours.filters} filters, 3 words wide", "50 filters, 3 words wide"],
        ["LSTM units", f"{ours.lstm_size}", "300"],
        ["Epochs", f"at most {ours.epochs}, stopping after {ours.patience} with no gain", "50"],
        ["Dropout", f"{ours.dropout}, on the mean over time", "0.5"],
        ["RMSProp's learning rate", f"{ours.learning_rate}", "0.001"],
        ["Batches", "32 essays of like length", "32 essays"],
        ["Networks", "one", "one, and ensembles of up to 20 for their best figures"],
    ]


def write_page(report: Report) -> None:
    page = [
        "# The neural baseline",
        "The CNN + LSTM of Taghipour and Ng (2016) on ASAP prompts 7 and 8 (Hewlett Foundation, "
        "scored by its human raters), beside the figures that Mathias and Bhattacharyya (2018) "
        "give for it. [The audit](report.md) has the attacks of the suites `paper` and `quick`.",
        "## Accuracy",
        "Mean QWK over five folds, for rater 1 and seed 0. This is one run: another seed or rater "
        "gives other figures, and the paper doesn't say whose scores it used.",
        table(["Scorer", *TRAITS.values()], accuracy_rows(report)),
        "## Settings",
        "Ours are the plugin's defaults. The LSTM is smaller and the training shorter than "
        "Taghipour and Ng's, so that this audit takes under 20 minutes on one core. They were "
        "chosen by timing, and on one fold of prompt 7's `ideas` trait, before this run. Each fold "
        "sets a fifth of its training essays aside, and keeps the epoch with the best QWK on them.",
        table(["Setting", "Ours", "Taghipour and Ng"], setting_rows(Neural())),
        "Mathias and Bhattacharyya gave the network 300-dimensional GloVe vectors. For the larger "
        "network, pass `--set neural.lstm_size=300 --set neural.epochs=50 "
        "--set neural.patience=50`.",
    ]
    (REPORTS / "neural" / "README.md").write_text("\n\n".join(page) + "\n", encoding="utf-8")


def main(asap: Path) -> None:
    report = audit(
        asap, scorer="neural", generator=["paper", "quick"], folds=5, rater=1, seed=0, jobs=1
    )
    publish(report, "neural")
    write_page(report)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
