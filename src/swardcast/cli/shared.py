"""Arguments and output that the commands have in common."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from swardcast.api.outcome import Outcome
from swardcast.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

WIDEST_TEXT = 110

FarmPath = Annotated[Path, typer.Argument(metavar="FARM", help="The farm's folder.")]
On = Annotated[
    str | None, typer.Option("--on", metavar="DATE", help="As of this day. Default: today.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Headings = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="COLUMN=HEADING", help="The file's heading for a column."),
]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Default: one for each core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster, not on threads.")
]
DateOrder = Annotated[str | None, typer.Option(metavar="dmy|mdy", help="How to read 03/04/25.")]


def option(metavar: str, text: str, *names: str) -> Any:
    """Return an option that takes a value. By default, it has its parameter's name."""
    return typer.Option(*names, metavar=metavar, help=text)


def headings(pairs: list[str] | None) -> dict[str, str]:
    """Return the user's own heading for each column named with --column."""
    for each in pairs or ():
        if not all(each.partition("=")):
            raise InputError(f"--column {each}: write it like --column cover=Feed.")
    return dict(each.partition("=")[::2] for each in pairs or ())


def note(*texts: str) -> None:
    """Tell the user things that are not the result, a line each."""
    for text in texts:
        print(text, file=sys.stderr)


def show(result: Any, as_text: Callable[[Any, int], str], as_json: bool) -> None:
    """Print a result, as JSON or laid out for the terminal."""
    width = min(shutil.get_terminal_size().columns, WIDEST_TEXT)
    print(result.model_dump_json() if as_json else as_text(result, width))


def print_table(table: "pd.DataFrame") -> None:
    """Print a table with plain headings, and figures no finer than they are known."""
    from swardcast.report.scores import as_words

    print(as_words(table).to_string(index=False))


def print_json(result: Any) -> None:
    """Print a result as JSON. Dates become ISO text."""
    print(json.dumps(result, default=str, allow_nan=False))


def records_of(rows: "pd.DataFrame") -> list[Any]:
    """Return a table's rows for JSON, with None for gaps."""
    return rows.astype(object).where(rows.notna(), None).to_dict("records")


def show_outcome(outcome: Outcome, as_json: bool) -> None:
    """Print what a command stored."""
    if as_json:
        print_json(asdict(outcome))
        return
    note(*outcome.notes)
    print(
        f"{outcome.kind}: {outcome.added} added, {outcome.replaced} replaced, "
        f"{outcome.unchanged} already there."
    )
