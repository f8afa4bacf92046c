"""The commands. Each imports what it needs when it runs, so that `--help` stays quick."""

from typing import Annotated, Any

import typer
from rich.console import Console

from robustness.audit.options import Options
from robustness.cli import keeping
from robustness.cli.flags import with_options

app = typer.Typer(
    help="Test how far fake essays can inflate an automated essay scorer.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Data = Annotated[
    str | None,
    typer.Argument(help="A table of essays. Without it, the model-written demo corpus."),
]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("essay-robustness"))
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


@app.command()
@with_options()
def run(data: Data = None, **given: Any) -> None:
    """Audit scorers: attack them, and report what the attacks gained."""
    from robustness.audit.run import run_audit
    from robustness.cli.console import progress_bar
    from robustness.render.terminal import say, show

    with progress_bar() as progress:
        report = run_audit(data, Options.of(given), progress)
    show(report, Console())
    say(Console(), f"Saved in {report.folder}")


@app.command("list")
def list_plugins() -> None:
    """Describe the installed scorers, generators and defenses."""
    from robustness import api
    from robustness.render.catalogue import show_plugins

    show_plugins(api.list_plugins(), Console())


@app.command()
@with_options({"spacy_model"})
def setup(**given: Any) -> None:
    """Fetch the spaCy model now, so that later runs need no network."""
    from robustness.cli.console import progress_bar
    from robustness.language import model

    with progress_bar() as progress:
        folder = model.locate(given["spacy_model"], progress.note)
        progress.note(f"{model.identity(folder)} is ready in {folder}")


app.command()(keeping.fit)
app.command()(keeping.score)
