"""The `satellite` commands that train, use and compare models."""

from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import (
    AsJson,
    DateOrder,
    Headings,
    headings,
    note,
    option,
    print_json,
    print_table,
    records_of,
)

app = typer.Typer()

METHODS = "default, australia or wallonia"
SamplesFile = Annotated[
    Path, typer.Argument(metavar="SAMPLES.csv", help="A row for each sample, with its bands.")
]
Target = Annotated[str, option("COLUMN", "The measured mass or height.")]
Group = Annotated[
    str | None,
    option("COLUMN", "Validate on its values. Default: site, date or plot."),
]
Inputs = Annotated[
    list[str] | None,
    option("COLUMN", "Learn from this too. May be repeated.", "--input"),
]
Quick = Annotated[bool, typer.Option("--quick", help="Shorten the papers' searches.")]
Latitude = Annotated[float | None, typer.Option(help="Degrees north, to name the seasons.")]
Seed = Annotated[int, typer.Option(help="For the papers' random draws.")]


@app.command()
def train(
    samples: SamplesFile,
    target: Target,
    output: Annotated[Path, option("MODEL", "Its file.", "--output", "-o")],
    method: Annotated[str, option("NAME", f"{METHODS}.")] = "default",
    group: Group = None,
    inputs: Inputs = None,
    hold_out: Annotated[
        list[str] | None,
        option("SITE", "Keep this site out, to validate on. May be repeated."),
    ] = None,
    report: Annotated[
        Path | None,
        option(
            "PAGE.html",
            "Write tables and plots here. The papers' methods always do, beside the model.",
        ),
    ] = None,
    quick: Quick = False,
    latitude: Latitude = None,
    seed: Seed = 0,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Fit a model of mass or height to measured samples, and validate it."""
    import pandas as pd

    from swardcast.api import satellite_models

    if method != "default":
        report = report or output.parent / f"{output.stem}-report.html"
    done = satellite_models.train(
        samples,
        target,
        output=output,
        report=report,
        method=method,
        group=group,
        inputs=inputs or (),
        hold_out=hold_out or (),
        quick=quick,
        latitude=latitude,
        seed=seed,
        columns=headings(column),
        date_order=date_order,
    )
    card = done.model.card
    note(*done.notes)
    if as_json:
        print_json({"model": output, "report": report, **card})
        return
    print(f"Wrote {output}: {card['target']} from {', '.join(card['inputs'])}.")
    if scores := dict(done.findings.validation):
        print(f"Validated {scores.pop('split')}:")
        print_table(pd.DataFrame([scores]))
    else:
        print("Not validated: there is no second site, date or plot to leave out.")
    if report:
        print(f"Tables and plots: {report}")


@app.command()
def predict(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from train, or the word prior.")
    ],
    samples: SamplesFile,
    output: Annotated[
        Path | None, option("OUT.csv", "Write the rows here.", "--output", "-o")
    ] = None,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Add a prediction and its 80% range to each row."""
    from swardcast.api import satellite_models

    done = satellite_models.predict(
        model, samples, output=output, columns=headings(column), date_order=date_order
    )
    note(*done.notes)
    if as_json:
        print_json({"rows": records_of(done.rows)})
    elif output:
        print(f"Wrote {len(done.rows)} rows to {output}.")
    else:
        print_table(done.rows.iloc[:, :-3].iloc[:, :3].join(done.rows.iloc[:, -3:]))


@app.command()
def compare(
    samples: SamplesFile,
    target: Target,
    output: Annotated[
        Path | None,
        option("PAGE.html", "The plots, or a .csv of scores.", "--output", "-o"),
    ] = None,
    method: Annotated[
        list[str] | None,
        option("NAME", f"{METHODS}. May be repeated. Default: the first two."),
    ] = None,
    group: Group = None,
    folds: Annotated[
        int | None, typer.Option(help="Default: one for each group, or 5 if there are over 10.")
    ] = None,
    inputs: Inputs = None,
    quick: Quick = False,
    latitude: Latitude = None,
    seed: Seed = 0,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Score methods on the same grouped folds, beside the mean and an NDVI line."""
    from swardcast.api import satellite_models

    done = satellite_models.compare(
        samples,
        target,
        output=output,
        methods=",".join(method).split(",") if method else satellite_models.COMPARED,
        group=group,
        folds=folds,
        inputs=inputs or (),
        quick=quick,
        latitude=latitude,
        seed=seed,
        columns=headings(column),
        date_order=date_order,
    )
    note(*done.notes)
    if as_json:
        print_json({"split": done.split, "methods": records_of(done.scores)})
        return
    print(f"Validated {done.split}:")
    print_table(done.scores)
    if output:
        print(f"Wrote {output}.")
