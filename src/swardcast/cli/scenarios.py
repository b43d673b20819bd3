"""The `growth scenarios` command."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import AsJson, Scheduler, Threads, note, option, print_json

app = typer.Typer()


@app.command()
def scenarios(
    design: Annotated[
        Path, typer.Argument(metavar="DESIGN.toml", help="The sites and each factor's levels.")
    ],
    output: Annotated[Path, option("OUT", "A folder for the Parquet table.", "--output", "-o")],
    threads: Threads = None,
    scheduler: Scheduler = None,
    plot: Annotated[Path | None, option("OUT.png", "Also draw the means by factor.")] = None,
    as_json: AsJson = False,
) -> None:
    """Simulate every combination of sites, years, soils and management. A rerun resumes."""
    from swardcast.growth.scenarios.run import run_scenarios

    done = run_scenarios(design, output, threads=threads, scheduler=scheduler, plot=plot)
    if as_json:
        print_json(asdict(done))
        return
    note(*done.notes)
    reused = f", {done.rows_reused:,} of them from an earlier run" if done.rows_reused else ""
    print(f"{output} holds {done.rows:,} simulated site-years{reused}.")
