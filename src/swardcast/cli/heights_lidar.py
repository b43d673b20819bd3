"""The `heights from-lidar` and `heights scan` commands."""

from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import AsJson, note, option, print_json
from swardcast.errors import InputError

app = typer.Typer()


@app.command("from-lidar")
def from_lidar(
    clouds: Annotated[
        list[Path],
        typer.Argument(metavar="CLOUD...", help="LAS, LAZ, surface models, or their folder."),
    ],
    output: Annotated[Path, option("OUT.nc", "NetCDF, or .tif for GeoTIFF.", "--output", "-o")],
    ground: Annotated[
        str | None,
        option("FILE|plane|lowest", "A terrain model or a bare flight. Default: estimated."),
    ] = None,
    cell: Annotated[float | None, option("METRES", "Default: from the points' density.")] = None,
    crop: Annotated[str | None, option("W,S,E,N", "Only this, in the map's coordinates.")] = None,
    date: Annotated[
        list[str] | None, option("DATE", "Of all the files, or once for each.", "--date")
    ] = None,
    crs: Annotated[
        str | None, option("EPSG:CODE|local-m|local-ft", "If the files do not say.")
    ] = None,
    z_units: Annotated[str | None, option("m|ft|us-ft", "If the files do not say.")] = None,
    offset: Annotated[
        float | None, option("METRES", "Above the --ground file. Default: measured.")
    ] = None,
    unfiltered: Annotated[
        bool, typer.Option("--unfiltered", help="Leave out the median and mean filters.")
    ] = False,
    picture: Annotated[Path | None, option("MAP.png", "Draw the maps there.")] = None,
    as_json: AsJson = False,
) -> None:
    """Turn point clouds or surface models into a height map for each day."""
    from swardcast.api import lidar

    try:
        edges = None if crop is None else [float(edge) for edge in crop.split(",")]
    except ValueError:
        raise InputError(f"--crop {crop}: write it like 1500,200,1800,450.") from None
    done = lidar.from_lidar(
        clouds,
        output,
        ground=ground,
        cell_m=cell,
        crop=edges,
        on=date,
        crs=crs,
        z_units=z_units,
        offset_m=offset,
        filtered=not unfiltered,
        picture=picture,
    )
    rows, columns = done.maps.grid.shape
    if as_json:
        shown = {name: getattr(done, name) for name in ("cell_m", "flights", "notes")}
        print_json({"rows": rows, "columns": columns} | shown)
        return
    note(*done.notes)
    print(f"Heights in {columns:,} x {rows:,} cells of {done.cell_m:g} m are in {output}.")
    for row in done.flights:
        print(
            "\n{date} (from {dated_by}): {points:,} points, {points_m2:,.0f} a square metre. "
            "Ground: {ground}.\n{measured_ha:.3g} ha measured. Median {median_mm:.0f} mm, and "
            "nine cells in ten from {p5_mm:.0f} to {p95_mm:.0f} mm.".format_map(row)
        )


@app.command()
def scan(
    maps: Annotated[list[Path], typer.Argument(metavar="MAPS.nc", help="Height maps.")],
    output: Annotated[Path, option("OUT.laz", "LAZ, or .las.", "--output", "-o")],
    date: Annotated[str | None, option("DATE", "Which map. Default: the last.", "--date")] = None,
    flat: Annotated[bool, typer.Option("--flat", help="Level land, as in the paper.")] = False,
    bare: Annotated[bool, typer.Option("--bare", help="The same land with no grass.")] = False,
    density: Annotated[float, option("N", "Points a square metre.")] = 1000,
    seed: Annotated[int, option("N", "For the random draws.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Write a simulated LiDAR scan of a height map."""
    from swardcast.api import lidar

    done = lidar.scan(maps, output, on=date, flat=flat, bare=bare, points_m2=density, seed=seed)
    if as_json:
        print_json(done)
    else:
        print(
            f"A simulated scan of {done['date']}, with {done['points']:,} points, is in {output}."
        )
