"""The `satellite` commands that read pixels: making samples, and mapping."""

from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.paddocks import Crs, Layers, NameColumn, Where
from swardcast.cli.shared import (
    AsJson,
    DateOrder,
    Headings,
    On,
    headings,
    note,
    option,
    print_json,
    records_of,
)
from swardcast.errors import InputError

app = typer.Typer()

MOST_PRINTED = 100


def _source(metavar: str, text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="With no farm")


Imagery = Annotated[
    list[Path] | None, _source("FILE", "Use these files or folders. May be repeated.")
]
Offset = Annotated[float | None, _source("0|-0.1", "The files' offset, where they do not show it.")]
Bands = Annotated[str, _source("B02,B03,...", "The bands of files that do not name them.")]
StacUrl = Annotated[str | None, _source("URL", "Any STAC API. Default: as for a farm.")]
Collections = Annotated[list[str] | None, _source("NAME", "Its collection. May be repeated.")]
Settings = Annotated[Path | None, _source("FILE.toml", "Imagery and weather, as in farm.toml.")]
Cache = Annotated[Path | None, _source("FOLDER", "Default: swardcast-cache, beside the output.")]
Weather = Annotated[
    Path | None,
    option("FILE|none", "Daily weather. Default: the farm's, or fetched."),
]


@app.command()
def samples(
    points: Annotated[
        Path,
        typer.Argument(
            metavar="POINTS", help="A farm, or a sheet of date, position and cover or height."
        ),
    ],
    output: Annotated[Path, option("SAMPLES.csv", "Write the rows here.", "--output", "-o")],
    match: Annotated[
        str, option("australia|wallonia", "Whose rule chooses the image.")
    ] = "australia",
    growth: Annotated[
        str,
        option("RATE,...", "kg DM/ha a day: one, or twelve from January."),
    ] = "",
    weather: Weather = None,
    fetch: Annotated[bool, typer.Option(help="Whether a farm fetches what it lacks.")] = True,
    grazings: Annotated[Path | None, _source("FILE", "paddock, date_in and date_out.")] = None,
    imagery: Imagery = None,
    offset: Offset = None,
    bands: Bands = "",
    stac_url: StacUrl = None,
    collection: Collections = None,
    settings: Settings = None,
    cache: Cache = None,
    crs: Annotated[str | None, _source("EPSG:CODE", "For easting and northing.")] = None,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Pair readings with images and weather, as samples for `train`."""
    from swardcast.api import satellite_samples
    from swardcast.api.satellite_sources import Sources

    try:
        rates = [float(rate) for rate in growth.split(",")] if growth else []
    except ValueError:
        raise InputError(f"--growth {growth}: write it like --growth 45.") from None
    done = satellite_samples.samples(
        points,
        output=output,
        match=match,
        growth=rates,
        grazings=grazings,
        sources=Sources(
            imagery or (), offset, bands, stac_url, collection or (), weather, settings, cache
        ),
        fetch=fetch,
        crs=crs,
        columns=headings(column),
        date_order=date_order,
    )
    note(*done.notes)
    listed, used = satellite_samples.left_out_file(output), int(done.rows["readings"].sum())
    if as_json:
        counts = {"samples": len(done.rows), "readings": used, "left_out": done.reasons}
        print_json({"output": output, "left_out_file": listed, "targets": done.targets, **counts})
        return
    targets = " and ".join(done.targets)
    print(f"Wrote {len(done.rows)} samples of {targets}, from {used} readings, to {output}.")
    if done.reasons:
        print(f"Readings left out, each listed in {listed}:")
    for reason, count in done.reasons.items():
        print(f"{count:7}  {reason}")


@app.command("map")
def make_map(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from train, or the word prior or farm.")
    ],
    parcels: Annotated[Path, typer.Argument(metavar="PARCELS", help="A farm, or a map file.")],
    on: On = None,
    output: Annotated[
        Path | None,
        option("OUT.tif", "Default: map-DATE.tif.", "--output", "-o"),
    ] = None,
    days: Annotated[int, typer.Option(help="How old an image may be.")] = 30,
    site: Annotated[str | None, option("NAME", "The model's name for this land.")] = None,
    weather: Weather = None,
    imagery: Imagery = None,
    offset: Offset = None,
    bands: Bands = "",
    stac_url: StacUrl = None,
    collection: Collections = None,
    settings: Settings = None,
    cache: Cache = None,
    layer: Layers = None,
    name_column: NameColumn = None,
    crs: Crs = None,
    where: Where = None,
    chunk: Annotated[int, typer.Option(help="Pixels along the side of a piece of work.")] = 512,
    threads: Annotated[int | None, typer.Option(help="Default: a core each, up to 8.")] = None,
    scheduler: Annotated[str | None, option("ADDRESS", "Predict on this Dask cluster.")] = None,
    as_json: AsJson = False,
) -> None:
    """Map mass or height with its range, from each parcel's latest usable image."""
    from swardcast.api import satellite_map
    from swardcast.api.satellite_sources import Sources
    from swardcast.farm.maps import MapOptions
    from swardcast.report.satellite_map import figure_format

    done = satellite_map.make_map(
        model,
        parcels,
        on=on,
        output=output,
        days=days,
        site=site,
        sources=Sources(
            imagery or (), offset, bands, stac_url, collection or (), weather, settings, cache
        ),
        choice=MapOptions(layer or (), name_column, crs, where or ()),
        chunk=chunk,
        threads=threads,
        scheduler=scheduler,
    )
    note(*done.notes)
    if as_json:
        facts = {name: value for name, value in vars(done).items() if name != "notes"}
        print_json(facts | {"parcels": records_of(done.parcels)})
        return
    print(f"{done.target}, from the images of {', '.join(map(str, done.image_dates))}.")
    if len(done.parcels) <= MOST_PRINTED:
        shown = dict.fromkeys(("predicted", "low", "high"), figure_format(done.parcels["high"]))
        print(done.parcels.to_string(index=False, na_rep="", formatters=shown))
    print(f"Wrote {done.raster}, {done.picture} and {done.table}.")
