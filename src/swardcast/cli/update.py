"""The `update` command."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swardcast.cli.shared import AsJson, Scheduler, note, option, print_json, show_outcome

if TYPE_CHECKING:
    from swardcast.api.fleet import FarmUpdate

app = typer.Typer()


@app.command()
def update(
    farms: Annotated[
        list[Path], typer.Argument(metavar="FARM...", help="Farms, or folders that hold farms.")
    ],
    start: Annotated[str | None, option("DATE", "The first day to fetch.", "--from")] = None,
    end: Annotated[str | None, option("DATE", "The last day. Default: today.", "--to")] = None,
    only: Annotated[str | None, option("weather|imagery", "Fetch just this.")] = None,
    threads: Annotated[int | None, option("N", "Farms to update at once. Default: 4.")] = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Fetch the weather and imagery that farms lack, and refit their estimates."""
    from swardcast.api import fleet

    found = fleet.find_farms(farms)
    several = len(found) > 1 or found != farms
    results = []
    for result in fleet.updates(found, start, end, only, threads=threads, scheduler=scheduler):
        results.append(result)
        if several and not as_json:
            print(f"{result.farm}:{' failed' if result.error else ''}", flush=True)
        for outcome in [] if as_json else result.outcomes:
            show_outcome(outcome, as_json=False)
    if as_json:
        print_json({"farms": list(map(asdict, results))})
    if several:
        _sum_up(results)
    elif results[0].error:
        note(results[0].error)
    if any(result.error for result in results):
        raise typer.Exit(2)


def _sum_up(results: "list[FarmUpdate]") -> None:
    failed = [result for result in results if result.error]
    print(end="", flush=True)  # so that this comes last where both streams go to one log
    note(f"\nUpdated {len(results) - len(failed)} of {len(results)} farms.")
    outages = Counter(text for result in results for text in result.failures)
    for text, count in outages.most_common():
        note(f"For {count} of them: {text}")
    for result in failed:
        note(f"{result.farm} failed: {result.error}")
