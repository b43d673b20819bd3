"""The commands that read the twin, and the demo that shows them."""

from pathlib import Path
from typing import Annotated

import typer

from swardcast.api.farm import Farm
from swardcast.cli.shared import AsJson, FarmPath, On, note, option, print_json, show

app = typer.Typer()


@app.command()
def status(farm: FarmPath, on: On = None, as_json: AsJson = False) -> None:
    """Short, on target or long: covers with ranges, the wedge, and growth against demand."""
    from swardcast.cli.layout import status_text

    show(Farm(farm).status(on), status_text, as_json)


@app.command()
def forecast(
    farm: FarmPath,
    on: On = None,
    days: Annotated[int, option("NUMBER", "How many days ahead.")] = 14,
    as_json: AsJson = False,
) -> None:
    """Growth and cover in the days ahead, with the mobs as entered."""
    from swardcast.cli.layout import forecast_text

    show(Farm(farm).forecast(on, days), forecast_text, as_json)


@app.command()
def score(farm: FarmPath, on: On = None, as_json: AsJson = False) -> None:
    """How well past walks were foreseen, beside the plain methods."""
    from swardcast.cli.layout import score_text

    show(Farm(farm).score(on), score_text, as_json)


@app.command()
def report(
    farm: FarmPath,
    on: On = None,
    output: Annotated[
        Path | None,
        option("FILE", "Default: reports/DATE.html in the farm.", "--output", "-o"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write the page for the shed wall. Open it in a browser to print it."""
    opened = Farm(farm)
    day = opened.folder.day(on)
    path = opened.report(day, output)
    if output is None and path.stem != str(day):
        note(f"The report first written for {day} differs from this one, and is kept as it was.")
    if as_json:
        print_json({"date": day, "report": path})
    else:
        print(path)


@app.command()
def demo(
    context: typer.Context,
    folder: Annotated[
        Path, typer.Argument(metavar="[FOLDER]", help="A new folder, or an earlier demo's.")
    ] = Path("demo-farm"),
) -> None:
    """Build a simulated farm, show it, and write its report."""
    from swardcast.api import demo as api

    def as_typed(step: api.Step) -> None:
        if step.words[0] == "init":
            print(
                "This farm is simulated: its records, images, photos and flights are all made up."
            )
        print(f"\n$ {step}", flush=True)
        context.find_root().command.main(step.words, "swardcast", standalone_mode=False)

    page = api.demo(folder, run=as_typed)
    print(
        f"\nOpen {page} in a browser.\n"
        f"The simulated farm's files, in {folder / api.FILES}, show how to lay out your own."
    )
