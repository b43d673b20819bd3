"""The `heights forecast` command."""

import re
from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import AsJson, DateOrder, Headings, headings, note, option, print_json
from swardcast.errors import InputError

app = typer.Typer(help="Height maps: from a point cloud to a forecast.", no_args_is_help=True)


@app.command()
def forecast(
    maps: Annotated[
        list[Path],
        typer.Argument(metavar="MAPS...", help="NetCDF or GeoTIFF, their folder, or a farm."),
    ],
    days: Annotated[str, option("4,8,12", "Days after the last map.")],
    output: Annotated[Path, option("OUT.nc", "NetCDF, or .tif for GeoTIFF.", "--output", "-o")],
    model: Annotated[Path | None, option("FILE", "From `heights train`. Default: shipped.")] = None,
    method: Annotated[
        str | None, option("NAME", "default or deeppastl. Default: the model's.")
    ] = None,
    weather: Annotated[Path | None, option("FILE", "The field's daily weather.")] = None,
    weather_is_forecast: Annotated[
        bool, typer.Option("--weather-is-forecast", help="Also use its days after the last map.")
    ] = False,
    latitude: Annotated[
        float | None, typer.Option(help="Degrees north, if the files do not say.")
    ] = None,
    rested: Annotated[bool, typer.Option("--rested", help="No grazing or cut is to come.")] = False,
    grazed: Annotated[
        bool, typer.Option("--grazed", help="One is to come, though the maps show none.")
    ] = False,
    paddock: Annotated[str | None, option("NAME", "Only this paddock of the farm.")] = None,
    column: Headings = None,
    date_order: DateOrder = None,
    later: Annotated[list[Path] | None, option("MAPS", "Score the forecast on these maps.")] = None,
    pictures: Annotated[Path | None, option("FOLDER", "Draw the forecast there.")] = None,
    variable: Annotated[str | None, option("NAME", "Which variable holds the maps.")] = None,
    units: Annotated[str | None, option("mm|cm|m", "If the files do not say.")] = None,
    as_json: AsJson = False,
) -> None:
    """Forecast height maps, with an 80% range for each cell."""
    from swardcast.api import heights

    words = re.findall(r"[^,;\s]+", days)
    if not all(re.fullmatch(r"[+-]?[0-9]{1,9}", word) for word in words):
        raise InputError(f"--days {days}: write whole days after the last map, like 4,8,12.")
    done = heights.forecast(
        maps,
        [int(word) for word in words],
        output,
        model=model,
        method=method,
        weather=weather,
        weather_is_forecast=weather_is_forecast,
        latitude=latitude,
        rested=rested,
        grazed=grazed,
        paddock=paddock,
        columns=headings(column),
        date_order=date_order,
        later=later or None,
        pictures=pictures,
        variable=variable,
        units=units,
    )
    if as_json:
        shown = ("method", "leads", "measure_at", "pictures", "notes")
        print_json({"name": done.maps.name} | {name: getattr(done, name) for name in shown})
        return
    note(*done.notes)
    places = 1 if done.maps.units == "mm" else 3
    print(f"The forecast of {done.maps.name} is in {output}. Averaged over the field:\n")
    print("days  date            mean       low      high" + "      RMSE  in range" * bool(later))
    for row in done.leads:
        figures = [row[name] for name in ("mean", "low", "high", "rmse") if name in row]
        held = f"{row['in_range']:10.0%}" if "in_range" in row else ""
        cells = "".join(f"{each:10.{places}f}" for each in figures)
        print(f"{row['days']:4}  {row['date']}{cells}{held}")
    spots = "; ".join("{x:.9g}, {y:.9g}".format_map(spot) for spot in done.measure_at)
    print(f"\nMeasuring again would help most at x, y = {spots}.")
    if done.pictures:
        print(f"Pictures in {pictures}: {', '.join(path.name for path in done.pictures)}")
