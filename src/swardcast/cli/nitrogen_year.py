"""The `nitrogen-report` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swardcast.cli.shared import AsJson, FarmPath, On, option, show

if TYPE_CHECKING:
    from swardcast.advice.yearly_nitrogen import NitrogenYear

app = typer.Typer()


@app.command()
def nitrogen_report(
    farm: FarmPath,
    on: On = None,
    year: Annotated[
        int | None,
        option("YEAR", "The rule year that ends in it. Default: this.", "--year"),
    ] = None,
    output: Annotated[
        Path | None, option("OUT.csv", "Also write the table.", "--output", "-o")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """A year's nitrogen on each paddock, against the legal limit."""
    from swardcast.api.farm import Farm
    from swardcast.api.nitrogen_year import write_year

    report = Farm(farm).nitrogen_report(on, year)
    if output:
        write_year(report, output)
    show(report, _text, as_json)


def _text(report: "NitrogenYear", width: int) -> str:
    from swardcast.cli.layout import joined, table, title, wrapped
    from swardcast.report import yearly_nitrogen as words
    from swardcast.report.formats import day

    rows = words.rows(report)
    return joined(
        [f"{title(report)}: {words.unit(report)} since {day(report.first)}"],
        wrapped(words.findings(report), width),
        table(rows, "<" + ">" * (len(rows[0]) - 1)),
        wrapped([*report.notes, words.CAUTION], width),
    )
