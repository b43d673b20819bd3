"""The `response` commands."""

import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from swardcast.api.files import check_outputs
from swardcast.cli.shared import (
    AsJson,
    DateOrder,
    Headings,
    Scheduler,
    Threads,
    headings,
    note,
    option,
    print_json,
    print_table,
    records_of,
)
from swardcast.errors import InputError

if TYPE_CHECKING:
    from swardcast.api.response import Factorial, Place
    from swardcast.api.response_study import Study
    from swardcast.nitrogen.metamodel import Metamodel

app = typer.Typer(
    help="Nitrogen response: datasets, the metamodel and its transfer.", no_args_is_help=True
)


def _levels(text: str) -> Any:
    return option("N,N...", text)


DatasetFile = Annotated[Path, typer.Argument(metavar="DATASET", help="From response dataset.")]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="From train or adapt.")]
NewModel = Annotated[Path, option("MODEL", "Its file.", "--output", "-o")]
Origin = Annotated[Path, typer.Argument(metavar="ORIGIN", help="The weather to start from.")]
Latitude = Annotated[float | None, typer.Option(help="If the file has none. South is negative.")]
Latitudes = Annotated[
    list[str] | None,
    option("FILE=DEGREES", "For each file that states none.", "--latitude"),
]
FileHeadings = Annotated[
    list[str] | None,
    option("FILE=COLUMN=HEADING", "A file's heading for a column.", "--column"),
]
Soils = Annotated[list[str] | None, _levels("Soil water capacities in mm. Default: 60,120,180.")]
Fertilities = Annotated[list[str] | None, _levels("1 is a dairy pasture. Default: 0.6,1,1.4.")]
Rates = Annotated[list[str] | None, _levels("In kg N/ha. Default: 20,40,60,80,100.")]
CalibrationFile = Annotated[Path | None, option("FILE", "Parameters from growth calibrate.")]
Seed = Annotated[int, typer.Option(help="For the random draws.")]
SHOWN = {
    "climates": "Climates",
    "setups": "R² before and after fine-tuning, with its standard deviation over seeds",
    "comparison": "Other methods, beside the networks of s4",
    "claims": "The paper's findings, and our R² or difference in R² for each",
}


@app.command()
def dataset(
    weather: Annotated[Path, typer.Argument(metavar="WEATHER", help="Years of daily weather.")],
    output: Annotated[Path, option("OUT.parquet", "Or a .csv file.", "--output", "-o")],
    latitude: Latitude = None,
    soil: Soils = None,
    fertility: Fertilities = None,
    rate: Rates = None,
    month: Annotated[list[str] | None, _levels("Or all. Default: 3,4,5,9,10,11.")] = None,
    day: Annotated[list[str] | None, _levels("Of the month. Default: 1,11,21.")] = None,
    keep_small: Annotated[
        bool, typer.Option("--keep-small", help="Keep responses under 2, unlike the paper.")
    ] = False,
    calibration: CalibrationFile = None,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Simulate the response to nitrogen for each soil, fertility, rate and date."""
    from swardcast.api import response

    check_outputs([weather], output)
    months = list(map(str, range(1, 13))) if month == ["all"] else month
    factorial = _factorial(soil, fertility, rate, months, day)
    built = response.dataset(
        _place(weather, latitude, column, date_order),
        output=output,
        factorial=factorial,
        keep_small=keep_small,
        calibration=calibration,
    )
    years, mean = built.years, round(float(built.response.mean()), 3)
    if as_json:
        print_json({"output": output, "rows": len(built), "years": years, "mean_response": mean})
        return
    print(
        f"Wrote {output}: {len(built):,} simulated dressings from {years[0]} to {years[-1]}, "
        f"with a mean response of {mean:.1f} kg DM per kg N."
    )
    if not keep_small:
        note("As in the paper, responses under 2 are left out. --keep-small keeps them.")


@app.command()
def train(
    rows: DatasetFile,
    output: NewModel,
    seed: Seed = 0,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Train the LSTM metamodel. The last two years decide when to stop."""
    from swardcast.api import response

    model = response.train(rows, output=output, seed=seed, date_order=date_order)
    _show_model(model, output, as_json)


@app.command()
def adapt(
    model: ModelFile,
    rows: DatasetFile,
    output: NewModel,
    seed: Seed = 0,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Fine-tune a metamodel on another climate's dataset, with a grid search."""
    from swardcast.api import response

    tuned = response.adapt(model, rows, output=output, seed=seed, date_order=date_order)
    _show_model(tuned, output, as_json)


@app.command()
def predict(
    model: ModelFile,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A dataset, or weather with --on.")],
    output: Annotated[
        Path | None, option("OUT.csv", "Write the rows here.", "--output", "-o")
    ] = None,
    on: Annotated[str | None, option("DATE", "The day of the dressing.")] = None,
    latitude: Latitude = None,
    soil: Soils = None,
    fertility: Fertilities = None,
    rate: Rates = None,
    calibration: CalibrationFile = None,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Predict the response in kg DM per kg N, with its 80% range."""
    from swardcast.api import response

    check_outputs([file, calibration], output)
    rows: Any = file
    if on is not None:
        factorial = _factorial(soil, fertility, rate)
        place = _place(file, latitude, column, date_order)
        rows = response.dressings_on(place, on, factorial=factorial, calibration=calibration)
    elif any((latitude is not None, soil, fertility, rate, calibration, column)):
        raise InputError(
            "A dataset has its own soils and rates. For a weather file, add --on DATE."
        )
    done = response.predict(model, rows, output=output, date_order=date_order)
    note(*done.notes)
    scores = {name: value for name, value in done.scores.items() if value == value}
    if as_json:
        print_json({"rows": records_of(done.rows), "scores": scores})
        return
    if output:
        print(f"Wrote {len(done.rows):,} rows to {output}.")
    else:
        print_table(done.rows.drop(columns="latitude"))
    if {"r2", "rmse"} <= scores.keys():
        held = f", and {scores['coverage']:.0%} within their range" if "coverage" in scores else ""
        print(
            f"Against the file's responses: R² {scores['r2']:.2f}, RMSE {scores['rmse']:.2f}{held}."
        )


@app.command()
def climates(
    origin: Origin,
    others: Annotated[list[Path], typer.Argument(metavar="WEATHER...", help="The candidates.")],
    latitudes: Latitudes = None,
    columns: FileHeadings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Rank weather records by how unlike the origin's climate they are."""
    from swardcast.api import response_study

    home, *candidates = _places([origin, *others], latitudes, columns, date_order)
    table = response_study.climates(home, candidates)
    for place in (home, *candidates):
        note(*place.notes)
    if as_json:
        print_json({"climates": records_of(table)})
    else:
        print_table(table)


@app.command()
def study(
    origin: Origin,
    targets: Annotated[
        list[Path], typer.Argument(metavar="TARGET...", help="The weather to adapt to.")
    ],
    output: Annotated[Path, option("OUT", "A folder for tables and plots.", "--output", "-o")],
    full: Annotated[bool, typer.Option("--full", help="Five slides and five seeds.")] = False,
    slides: Annotated[int | None, option("N", "Default: 2.")] = None,
    seeds: Annotated[int | None, option("N", "Default: 2.")] = None,
    latitudes: Latitudes = None,
    columns: FileHeadings = None,
    date_order: DateOrder = None,
    threads: Threads = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Measure how well the metamodel transfers between climates. A rerun resumes."""
    from swardcast.api import response_study

    size = response_study.sized(full=full, slides=slides, seeds=seeds)
    home, *others = _places([origin, *targets], latitudes, columns, date_order)
    done = response_study.study(
        home, others, output, size=size, threads=threads, scheduler=scheduler
    )
    if as_json:
        tables = {name: records_of(table) for name, table in done.tables.items()}
        print_json(vars(done) | {"tables": tables, "simulated": True})
    else:
        show_study(done)
        reused = f", {done.trials_reused} of them from an earlier run" * bool(done.trials_reused)
        print(f"{output} holds the tables and plots of {done.trials} trials{reused}.")


def show_study(done: "Study") -> None:
    """Print a study's main tables and its answers."""
    from swardcast.cli.layout import wrapped

    note(*done.notes)
    for name, title in SHOWN.items():
        print(title if name == "climates" else f"{title} (simulated)")
        table = done.tables[name]
        shown = {column: "±" for column in table.columns if column.endswith("_sd")}
        decimals = 1 if name == "climates" else 3
        figures = table.rename(columns=shown).rename(columns=lambda each: each.replace("_", " "))
        print(figures.to_string(index=False, na_rep="", float_format=f"%.{decimals}f"), end="\n\n")
    for text in done.answers:
        print("\n".join(wrapped([text], shutil.get_terminal_size().columns)), end="\n\n")


def _factorial(*options: list[str] | None) -> "Factorial":
    """Return the levels of --soil, --fertility, --rate, --month and --day, where any are given."""
    from swardcast.nitrogen.dataset import LIMITS, Factorial

    levels: dict[str, Any] = {}
    for name, texts in zip(LIMITS, options, strict=False):
        kind = int if name in ("month", "day") else float
        try:
            if texts:
                levels[name] = [kind(each) for each in ",".join(texts).split(",")]
        except ValueError:
            raise InputError(
                f"{' '.join(texts or ())} is not a list of levels of {name}. Write it like 3,4,5."
            ) from None
    return Factorial(**levels)


def _place(path: Path, latitude: float | None, column: Headings, order: DateOrder) -> "Place":
    from swardcast.api.response import Place

    place = Place.read(path, latitude=latitude, columns=headings(column), date_order=order)
    note(*place.notes)
    return place


def _places(
    paths: list[Path], latitudes: Latitudes, columns: FileHeadings, order: DateOrder
) -> list["Place"]:
    from swardcast.api.response import Place

    def named(name: str) -> Path:
        (path,) = {each for each in paths if name in (each.name, each.stem) or each == Path(name)}
        return path

    degrees: dict[Path, float] = {}
    pairs: dict[Path, list[str]] = {path: [] for path in paths}
    try:
        for text in latitudes or ():
            flag, example = "--latitude", "-43.6"
            name, _, value = text.rpartition("=")
            degrees[named(name)] = float(value)
        for text in columns or ():
            flag, example = "--column", "rain_mm=Gauge"
            name, _, value = text.partition("=")
            pairs[named(name)].append(value)
    except ValueError:
        raise InputError(
            f"{flag} {text}: name one of the files, like {flag} {paths[-1].name}={example}."
        ) from None
    stems = [path.stem for path in set(paths)]
    return [
        Place.read(
            path,
            latitude=degrees.get(path),
            name=path.stem if stems.count(path.stem) == 1 else str(path),
            columns=headings(pairs[path]),
            date_order=order,
        )
        for path in paths
    ]


def _show_model(model: "Metamodel", output: Path, as_json: bool) -> None:
    if as_json:
        print_json({"model": output, **model.card})
        return
    step = model.card["steps"][-1]
    chosen, years = step["chosen"], step["training_years"]
    kept = chosen["validation_years"]
    before = f" (before tuning, {step['r2_before']:.2f})" if "r2_before" in step else ""
    print(
        f"Wrote {output}, {step['step']} on {step['rows']:,} rows from {years[0]} to {years[-1]}.\n"
        f"From {kept[0]} to {kept[-1]}, on which it was chosen: "
        f"R² {chosen['validation_r2']:.2f}{before}, RMSE {model.error:.2f} kg DM per kg N."
    )
