"""The `satellite` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from swardcast.api.files import check_outputs, write_frame
from swardcast.cli.shared import (
    AsJson,
    DateOrder,
    FarmPath,
    Headings,
    On,
    headings,
    note,
    option,
    print_json,
    records_of,
)
from swardcast.farm.folder import FarmFolder

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer(help="Paddock series, cuts and pictures from imagery.", no_args_is_help=True)

Output = Annotated[Path | None, option("OUT.csv", "Write the rows here.", "--output", "-o")]


@app.command()
def series(
    farm: FarmPath,
    output: Output = None,
    on: On = None,
    faults: Annotated[
        bool, typer.Option("--faults", help="Also list unusable passes, with the reason.")
    ] = False,
    unmasked: Annotated[
        bool, typer.Option("--unmasked", help="Average every pixel, cloud and all.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Give each paddock's reflectance, NDVI and radar backscatter, pass by pass."""
    from swardcast.api.imagery_results import paddock_series

    rows = paddock_series(FarmFolder.existing(farm), on=on, faults=faults, masked=not unmasked)
    _give("series", rows, output, as_json)


@app.command()
def events(
    table: Annotated[
        Path, typer.Argument(metavar="SERIES.csv", help="paddock, date and mean reflectance.")
    ],
    output: Output = None,
    latitude: Annotated[
        float | None, typer.Option(help="Degrees north, to leave out dates with a low sun.")
    ] = None,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Find the two images between which each paddock was cut or grazed."""
    from swardcast.api.imagery_results import table_events

    check_outputs([table], output)
    columns = headings(column)
    found, notes = table_events(table, latitude=latitude, columns=columns, date_order=date_order)
    note(*notes)
    _give("events", found if as_json and not output else found.iloc[:, :3], output, as_json)


@app.command()
def images(farm: FarmPath, as_json: AsJson = False) -> None:
    """List the farm's images, with their source and offset, and why any was set aside."""
    from swardcast.api.imagery_series import image_list

    found = image_list(FarmFolder.existing(farm))
    if as_json:
        print_json({"images": found})
    for image in [] if as_json else found:
        state = (
            f"set aside: {image['problem']}" if image["problem"] else f"offset {image['offset']:g}"
        )
        print(f"{image['date']}  {image['sensor']:7}  {image['item']}  ({state})")


@app.command()
def pictures(
    farm: FarmPath,
    output: Annotated[Path, option("FOLDER", "Write the pictures here.", "--output", "-o")],
    start: Annotated[str | None, option("DATE", "The first day to draw.", "--from")] = None,
    on: On = None,
    as_json: AsJson = False,
) -> None:
    """Draw true colour and NDVI for each usable date, and a series for each paddock."""
    from swardcast.api import imagery_results

    files = imagery_results.pictures(FarmFolder.existing(farm), output, start=start, on=on)
    if as_json:
        print_json({"files": files})
    else:
        print(f"Drew {len(files)} pictures in {output}.")


def _give(name: str, rows: "pd.DataFrame", output: Path | None, as_json: bool) -> None:
    """Write rows to a file, or else print them."""
    days = {str(column): rows[column].dt.date for column in rows.select_dtypes("datetime")}
    rows = rows.assign(**days)
    if output:
        write_frame(output, rows)
    if as_json:
        print_json({name: records_of(rows)})
    elif output:
        print(f"Wrote {len(rows)} rows to {output}.")
    else:
        print(rows.to_string(index=False, na_rep="") if len(rows) else f"No {name}.")
