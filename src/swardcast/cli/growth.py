"""The `growth` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swardcast.api.files import check_outputs, write_frame
from swardcast.cli.shared import AsJson, DateOrder, On, note, option, print_json
from swardcast.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

app = typer.Typer(help="Run the growth model on trials, and calibrate it.", no_args_is_help=True)

TrialFolder = Annotated[
    Path, typer.Argument(metavar="TRIALS", help="The folder that holds experiments.csv.")
]
RowsFile = Annotated[Path, option("OUT.csv", "Write the rows here.", "--output", "-o")]
Plot = Annotated[Path | None, option("OUT.png", "Also draw simulated against measured.")]


@app.command()
def simulate(
    folder: TrialFolder,
    output: RowsFile,
    parameters: Annotated[Path | None, option("FILE", "A calibration of one of the sites.")] = None,
    plot: Plot = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Predict every row of observed.csv, following each experiment's protocol."""
    from swardcast.growth import simulation
    from swardcast.growth.calibration_file import Calibration
    from swardcast.growth.trials import read_trials

    _check_outputs(folder, output, plot, parameters)
    calibration = Calibration.load(parameters) if parameters else None
    trials = read_trials(folder, date_order)
    _write(simulation.simulate(trials, calibration), trials.notes, output, plot, as_json)


@app.command()
def follow(
    folder: TrialFolder,
    output: RowsFile,
    plot: Plot = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Predict each measured growth rate from the weather and the rates before it."""
    from swardcast.api import growth
    from swardcast.growth.trials import read_trials

    _check_outputs(folder, output, plot)
    trials = read_trials(folder, date_order)
    _write(growth.follow(trials), trials.notes, output, plot, as_json)


@app.command()
def calibrate(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="A trial folder, or a farm.")],
    output: Annotated[Path, option("OUT.json", "Write the calibration here.", "--output", "-o")],
    site: Annotated[str | None, typer.Option(help="Which site, if the folder has several.")] = None,
    on: On = None,
    plot: Plot = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Fit a site or a farm to its own measurements, and give each parameter's 80 % range."""
    from swardcast.api import growth

    _check_outputs(folder, output, plot)
    if output.suffix.lower() != ".json":
        raise InputError(f"{output} must end in .json.")
    fitted = growth.calibrate(folder, site, on, date_order=date_order)
    calibration = fitted.calibration
    _draw(fitted.rows, plot)
    calibration.save(output)
    note(*fitted.notes)
    if as_json:
        result = calibration.model_dump(exclude={"format", "best", "draws"})
        print_json(result | {"parameters": calibration.summary()})
        return
    print(f"{calibration.site}: fitted to {calibration.measurements} measurements.\n")
    print(f"{'parameter':24}{'value':>9}   80 % range")
    for row in calibration.summary():
        print(f"{row['name']:24}{row['value']:9.3g}   {row['low']:.3g} to {row['high']:.3g}")
    print("\nRMSE on those measurements (new ones will be missed by more)")
    for variable, after in calibration.rmse_after.items():
        print(f"{variable:24}{after:9.1f}   {calibration.rmse_before[variable]:.1f} before")


def _write(
    rows: "DataFrame", notes: list[str], output: Path, plot: Path | None, as_json: bool
) -> None:
    _draw(rows, plot)
    write_frame(output, rows)
    note(*notes)
    predicted = int(rows["predicted"].count())
    if as_json:
        print_json({"output": output, "rows": len(rows), "predicted": predicted})
    else:
        print(f"Wrote {len(rows)} rows to {output}, {predicted} of them with a prediction.")


def _draw(rows: "DataFrame", plot: Path | None) -> None:
    if plot:
        from swardcast.growth.plots import plot_simulation

        plot_simulation(rows, plot)


def _check_outputs(
    folder: Path, output: Path, plot: Path | None, calibration: Path | None = None
) -> None:
    from swardcast.growth.trials import trial_files

    check_outputs([calibration, *trial_files(folder).values()], output, plot)
    if plot:
        from swardcast.growth.plots import check_name

        check_name(plot)
