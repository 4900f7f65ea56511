"""The commands. They reach the library through ``cb``, whose names load on first use."""

import re
import sys
import warnings
from collections.abc import Sequence
from typing import Annotated

import typer

import codebooks as cb
from codebooks._cli import EXIT_INTERRUPTED, design, examine, flags, make
from codebooks._cli.console import EXIT_MISTAKE, explain, note, prepare_streams, show_warning

app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in (
    design.design,
    make.generate,
    design.extend,
    design.select,
    examine.audit,
    examine.diagnose,
    examine.bound,
    examine.frontier,
    make.convert,
):
    app.command()(flags.with_groups(_command))


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Design and audit error-correcting output codes. Try: codebooks design 10 15"""
    if version or context.invoked_subcommand is None:
        print(f"codebooks {cb.__version__}" if version else context.get_help())
        raise typer.Exit


def run(arguments: Sequence[str] | None) -> int:
    """Run a command and return its exit status. A user's mistake costs one line."""
    prepare_streams()
    # With a space in front, a list of labels such as -1,0,1 no longer looks like an option.
    given = sys.argv[1:] if arguments is None else arguments
    words = [f" {word}" if re.match(r"-[\d.]+[,;]", word) else word for word in given]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show_warning
            return int(app(words, prog_name="codebooks", standalone_mode=False) or 0)
    except typer.Abort:
        return EXIT_INTERRUPTED
    except Exception as error:
        message = explain(error)
        if message is None:
            raise
        note("codebooks: " + " ".join(line.strip() for line in message.splitlines()))
        return EXIT_MISTAKE
