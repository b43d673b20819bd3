"""The `nitrogen` command."""

from typing import TYPE_CHECKING

import typer

from swardcast.api.farm import Farm
from swardcast.cli.shared import AsJson, FarmPath, On, show

if TYPE_CHECKING:
    from swardcast.advice.nitrogen_results import NitrogenAdvice

app = typer.Typer()


@app.command()
def nitrogen(farm: FarmPath, on: On = None, as_json: AsJson = False) -> None:
    """Whether to spread nitrogen: where, how much and when, and the chance that it pays."""
    show(Farm(farm).nitrogen(on), _text, as_json)


def _text(advice: "NitrogenAdvice", width: int) -> str:
    from swardcast.cli.layout import joined, said, table, title, wrapped
    from swardcast.farm.entries import tidy
    from swardcast.report.nitrogen_wording import HEADINGS, NitrogenWords
    from swardcast.report.wording import RANGES

    words = NitrogenWords(advice)
    verdict, rows = words.verdict(), [words.cells(row) for row in words.to_spread]

    def reasons(*, advised: bool) -> list[str]:
        groups = words.by_reason(advised=advised).items()
        lines = [f"{', '.join(row.name for row in some)}: {why}" for why, some in groups]
        return wrapped(lines, width, indent="  ")

    heading = f"To spread: {words.rate_unit}, and {words.product_unit} of {tidy(advice.product)}"
    left_out = reasons(advised=False)
    return joined(
        [f"{title(advice)}: nitrogen"],
        said(verdict, width),
        table(words.figures(), "<><<"),
        [heading, *table([HEADINGS, *rows], "<>><>><>>"), *reasons(advised=True)] if rows else [],
        ["Not to spread", *left_out] if left_out else [],
        wrapped(words.notes(), width, indent="  "),
        wrapped([f"{label}: {text}" for label, text in words.background()], width, indent="  "),
        wrapped([advice.weather, RANGES, *advice.credits], width),
    )
