"""The `heights simulate` and `heights train` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from swardcast.cli.shared import AsJson, DateOrder, Headings, headings, note, option, print_json

app = typer.Typer()


def _deeppastl(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="DeepPaSTL")


@app.command()
def simulate(
    output: Annotated[Path, option("MAPS.nc", "The maps.", "--output", "-o")],
    truth: Annotated[Path | None, option("TRUTH.nc", "Also write them without noise.")] = None,
    weather: Annotated[
        Path | None,
        option("FILE", "Resample this record's years. Default: made-up ones."),
    ] = None,
    latitude: Annotated[
        float | None, typer.Option(help="Degrees north, if the weather file does not say.")
    ] = None,
    column: Headings = None,
    date_order: DateOrder = None,
    form: Annotated[str, option("NAME", "authors, paper or grazed.")] = "authors",
    part: Annotated[str | None, option("NAME", "Only training, validation or test years.")] = None,
    years: Annotated[int | None, option("N", "Only the first N of 30.")] = None,
    every: Annotated[int, option("DAYS", "From one map to the next.")] = 1,
    size: Annotated[int, option("CELLS", "Of 10 cm, along each side.")] = 100,
    seed: Annotated[int, option("N", "For the random draws.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Write 30 years of simulated daily height maps."""
    from swardcast.api import heights_training

    done = heights_training.simulate(
        output,
        truth=truth,
        weather=weather,
        latitude=latitude,
        columns=headings(column),
        date_order=date_order,
        form=form,
        part=part,
        years=years,
        every=every,
        size=size,
        seed=seed,
    )
    if as_json:
        print_json(asdict(done))
        return
    note(*done.notes)
    print(f"{done.maps:,} simulated maps of {size} x {size} cells are in {output}.\n")
    print("year  part        weather  mean height")
    for row in done.years:
        heights = "{lowest_mean_mm} to {highest_mean_mm} mm".format_map(row)
        print(f"{row['year']}  {row['part']:<10}  {row['weather_year']:<7}  {heights}")


@app.command()
def train(
    maps: Annotated[
        list[Path], typer.Argument(metavar="MAPS.nc...", help="One field's maps, or their folder.")
    ],
    output: Annotated[Path, option("MODEL", "Its file.", "--output", "-o")],
    method: Annotated[str | None, option("NAME", "default or deeppastl.")] = None,
    model: Annotated[Path | None, option("MODEL", "Fine-tune this model.", "--model")] = None,
    variable: Annotated[
        str | None, option("NAME", "Which holds the maps, if there are several.")
    ] = None,
    units: Annotated[str | None, option("mm|cm|m", "If the file does not say.")] = None,
    preset: Annotated[str | None, _deeppastl("NAME", "narrow (the default) or published.")] = None,
    stride: Annotated[int | None, _deeppastl("DAYS", "Between its 15 steps. Default: 4.")] = None,
    patch: Annotated[int | None, _deeppastl("32|64", "Cells along a side. Default: 32.")] = None,
    passes: Annotated[int | None, _deeppastl("N", "With dropout, in each forecast.")] = None,
    batch: Annotated[int | None, _deeppastl("N", "Squares in each step of training.")] = None,
    epochs: Annotated[int | None, _deeppastl("N", "At most. Default: to early stopping.")] = None,
    seed: Annotated[int | None, _deeppastl("N", "For the random draws.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train a forecaster on height maps. A DeepPaSTL run that was stopped goes on when repeated."""
    from swardcast.api import heights_training

    done = heights_training.train(
        maps,
        output,
        method=method,
        start=model,
        variable=variable,
        units=units,
        preset=preset,
        stride=stride,
        patch=patch,
        passes=passes,
        batch=batch,
        epochs=epochs,
        seed=seed,
    )
    if as_json:
        print_json(asdict(done))
        return
    note(*done.notes)
    print(f"The {done.method} model, trained on {done.maps:,} maps, is in {output}.")
    if done.method == "deeppastl":
        record, unit = done.training, f" {done.units}".rstrip()
        print(
            f"Training was ended by {record['ended_by']} after epoch {len(record['epochs'])}, and "
            f"kept epoch {record['best_epoch']}.\nValidation RMSE: {record['validation_rmse']:.3g}"
            f"{unit}, against {record['last_map_rmse']:.3g}{unit} for the last map."
        )
