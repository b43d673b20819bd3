"""The commands that add, remove and export a farm's records."""

import textwrap
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.paddocks import Crs, Layers, NameColumn, Where
from swardcast.cli.shared import AsJson, FarmPath, headings, option, print_json, show_outcome
from swardcast.farm.days import as_day
from swardcast.farm.folder import FarmFolder

app = typer.Typer()

LONGEST_NOTE = 1500
SHEET_KINDS = "mobs, walks, grazings, cuts, fertiliser, strips, irrigation, closures, pins, budgets"


@app.command()
def add(
    farm: FarmPath,
    kind: Annotated[
        str,
        typer.Argument(
            metavar="KIND", help=f"paddocks, {SHEET_KINDS}, weather, imagery, photos or lidar."
        ),
    ],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...")],
    column: Annotated[
        list[str] | None,
        option("COLUMN=HEADING", "The file's heading for a column. Remembered; may be repeated."),
    ] = None,
    unit: Annotated[
        str | None, option("UNIT", "A walk's: cover, lb_ac, clicks, cm, mm or in.", "--unit")
    ] = None,
    method: Annotated[
        str | None, option("METHOD", "A walk's: plate or eye. For photos: classic.", "--method")
    ] = None,
    basis: Annotated[
        str | None,
        option("BASIS", "ground, above_4cm or above_5cm. Default: the farm's.", "--basis"),
    ] = None,
    date_order: Annotated[str | None, option("dmy|mdy", "How to read 03/04/25.")] = None,
    date: Annotated[
        str | None,
        option("DATE", "The day of a file with no dates, or of a new map.", "--date", "--on"),
    ] = None,
    year: Annotated[
        int | None, option("YEAR", "The first date's year, where dates have none.", "--year")
    ] = None,
    sheet: Annotated[str | None, option("NAME", "The one sheet of a workbook to read.")] = None,
    preview: Annotated[
        bool, typer.Option("--preview", help="Show what would be stored, and store nothing.")
    ] = False,
    layer: Layers = None,
    name_column: NameColumn = None,
    crs: Crs = None,
    where: Where = None,
    dem: Annotated[str | None, option("FILE|URL", "A terrain model, for radar imagery.")] = None,
    orbit: Annotated[Path | None, option("FILE", "An orbit file, for radar imagery.")] = None,
    offset: Annotated[float | None, option("NUMBER", "Added to an image's reflectance.")] = None,
    bands: Annotated[str | None, option("B04,B08", "A GeoTIFF's bands, in order.")] = None,
    paddock: Annotated[str | None, option("NAME", "Where photos were taken.")] = None,
    camera_height_m: Annotated[float | None, option("METRES", "For photos' scale.")] = None,
    frame_width_m: Annotated[float | None, option("METRES", "The ground across a photo.")] = None,
    sward_height_cm: Annotated[float | None, option("CM", "Measured under photos.")] = None,
    model: Annotated[Path | None, option("FILE", "What `photo train` wrote.")] = None,
    ground: Annotated[
        str | None,
        option("FILE|plane", "For lidar: a terrain model, or a flight over bare ground."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Import files: all of them, or none."""
    from swardcast.api import imports

    outcome = imports.add(
        FarmFolder.existing(farm),
        kind,
        files,
        columns=headings(column),
        unit=unit,
        method=method,
        basis=basis,
        date_order=date_order,
        date=date,
        year=year,
        sheet=sheet,
        preview=preview,
        layer=layer,
        name_column=name_column,
        crs=crs,
        where=where,
        dem=dem,
        orbit=orbit,
        offset=offset,
        bands=bands,
        paddock=paddock,
        camera_height_m=camera_height_m,
        frame_width_m=frame_width_m,
        sward_height_cm=sward_height_cm,
        model=model,
        ground=ground,
    )
    if preview and not as_json:
        outcome = replace(outcome, kind=f"{kind} (preview)")
    elif not as_json:
        outcome = replace(outcome, notes=list(map(_shortened, outcome.notes)))
    show_outcome(outcome, as_json)


@app.command()
def remove(
    farm: FarmPath,
    kind: Annotated[
        str, typer.Argument(metavar="KIND", help=f"{SHEET_KINDS}, weather, photos or lidar.")
    ],
    date: Annotated[str, option("DATE", "The records' day.", "--date", "--on", "--from")],
    to: Annotated[str | None, option("DATE", "The last day, to remove several.")] = None,
    paddock: Annotated[str | None, option("NAME", "Only this paddock's.")] = None,
    mob: Annotated[str | None, option("NAME", "Only this mob's.")] = None,
    product: Annotated[str | None, option("NAME", "Only this fertiliser.")] = None,
    as_json: AsJson = False,
) -> None:
    """Take wrong records out. `undo` brings them back."""
    from swardcast.api import removal

    lines = removal.remove(
        FarmFolder.existing(farm), kind, date=date, to=to, paddock=paddock, mob=mob, product=product
    )
    if as_json:
        print_json({"kind": kind, "removed": lines})
    else:
        print(*lines, f"{kind}: {len(lines)} removed.", sep="\n")


@app.command()
def undo(farm: FarmPath, as_json: AsJson = False) -> None:
    """Take back the last import or edit."""
    label = FarmFolder.existing(farm).store.undo()
    if as_json:
        print_json({"undone": label})
    else:
        print(f"Took back: {label}.")


@app.command()
def export(
    farm: FarmPath,
    on: Annotated[str | None, option("DATE", "Leave out records after this day.")] = None,
    output: Annotated[
        Path | None, option("FOLDER", "Default: export, inside the farm.", "--output", "-o")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write every record as CSV, in forms that `init` and `add` read back."""
    from swardcast.api.export import write_export

    day = None if on is None else as_day(on)
    target, listings = write_export(FarmFolder.existing(farm), output, day)
    counts = {kind: len(listing.rows) for kind, listing in listings.items()}
    if as_json:
        print_json({"folder": target, "rows": counts})
    else:
        print(*(f"{target / kind}.csv: {count} rows" for kind, count in counts.items()), sep="\n")


def _shortened(note: str) -> str:
    return textwrap.shorten(note, LONGEST_NOTE, placeholder=" ... (--preview lists them all).")
