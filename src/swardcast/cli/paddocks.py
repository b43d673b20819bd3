"""`init`, and the commands that change a farm's paddocks."""

from pathlib import Path
from typing import Annotated

import typer

from swardcast.cli.shared import AsJson, FarmPath, On, headings, option, print_json, show_outcome
from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.units import HA_PER_ACRE

app = typer.Typer()
group = typer.Typer(help="List, rename, split, merge and retire paddocks.", no_args_is_help=True)
app.add_typer(group, name="paddocks")

Layers = Annotated[
    list[str] | None,
    option("NAME", "A map's layer or KML folder. May be repeated.", "--layer"),
]
NameColumn = Annotated[str | None, option("COLUMN", "The map's column of paddock names.")]
Crs = Annotated[
    str | None,
    option("EPSG:CODE", "The map's coordinate system."),
]
Where = Annotated[
    list[str] | None,
    option("COLUMN=VALUE", "Take only these outlines. May be repeated."),
]
Paddock = Annotated[str, typer.Argument(metavar="PADDOCK", help="The paddock's name on that day.")]
NewName = Annotated[str, typer.Argument(metavar="NAME")]
Area = Annotated[str, typer.Argument(metavar="AREA", help="Hectares (4.1), or acres (10ac).")]
From = Annotated[str | None, option("DATE", "From this day. Default: today.", "--on")]
Later = Annotated[
    str | None,
    option("move|drop", "What to do with records dated from that day on."),
]


@app.command()
def init(
    farm: Annotated[Path, typer.Argument(metavar="FARM", help="A new or empty folder.")],
    paddocks: Annotated[
        Path,
        option(
            "FILE",
            "A map (KML, KMZ, GeoJSON, GeoPackage, GML, shapefile, zip) or a list of "
            "paddocks and areas (CSV, XLSX, ODS).",
        ),
    ],
    region: Annotated[str, option("CODE", "nz, ie, uk, au, be or us.")],
    location: Annotated[
        str | None,
        option("LAT,LON", "South and west are negative. Default: the map's."),
    ] = None,
    layer: Layers = None,
    name_column: NameColumn = None,
    crs: Crs = None,
    where: Where = None,
    column: Annotated[
        list[str] | None,
        option("COLUMN=HEADING", "A list's heading for paddock or area_ha."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Make a farm from a map or a list of paddocks."""
    from swardcast.api.paddocks import create

    outcome = create(
        farm,
        paddocks=paddocks,
        region=region,
        location=location,
        layer=layer,
        name_column=name_column,
        crs=crs,
        where=where,
        columns=headings(column),
    )
    show_outcome(outcome, as_json)


@group.command("list")
def list_paddocks(farm: FarmPath, on: On = None, as_json: AsJson = False) -> None:
    """Show the paddocks in use, with their areas and other names."""
    from swardcast.api import paddocks

    folder = FarmFolder.existing(farm)
    rows = paddocks.list_paddocks(folder, on=on)
    if as_json:
        print_json({"paddocks": rows})
        return
    unit, unit_ha = ("ac", HA_PER_ACRE) if folder.settings.units == "imperial" else ("ha", 1.0)
    width = max(len("Paddock"), *(len(row["name"]) for row in rows), 0)
    print(f"{'Paddock':{width}}  {f'Area {unit}':>9}  {f'Mapped {unit}':>9}")
    for row in rows:
        mapped = f"{row['mapped_area_ha'] / unit_ha:.2f}" if row["mapped_area_ha"] else "-"
        about = {"since": row["since"], "was": ", ".join(row["parents"])}
        about["also called"] = ", ".join(row["aliases"])
        told = "; ".join(f"{label} {value}" for label, value in about.items() if value)
        print(
            f"{row['name']:{width}}  {row['area_ha'] / unit_ha:9.2f}  {mapped:>9}  {told}".rstrip()
        )
    print(f"{'Total':{width}}  {sum(row['area_ha'] for row in rows) / unit_ha:9.2f}")


@group.command()
def add(
    farm: FarmPath, name: NewName, area: Area, on: From = None, as_json: AsJson = False
) -> None:
    """Bring a new paddock into use."""
    from swardcast.api import paddocks

    folder = FarmFolder.existing(farm)
    show_outcome(paddocks.add_paddock(folder, name, _hectares(area, folder), on=on), as_json)


@group.command()
def rename(
    farm: FarmPath, paddock: Paddock, name: NewName, on: From = None, as_json: AsJson = False
) -> None:
    """Give a paddock a new name. It keeps its records."""
    from swardcast.api import paddocks

    show_outcome(paddocks.rename(FarmFolder.existing(farm), paddock, name, on=on), as_json)


@group.command()
def alias(
    farm: FarmPath,
    paddock: Paddock,
    name: NewName,
    on: Annotated[str | None, option("DATE", "Only from this day.")] = None,
    as_json: AsJson = False,
) -> None:
    """Let imports take another name for a paddock."""
    from swardcast.api import paddocks

    show_outcome(paddocks.alias(FarmFolder.existing(farm), paddock, name, on=on), as_json)


@group.command()
def area(
    farm: FarmPath, paddock: Paddock, area: Area, on: From = None, as_json: AsJson = False
) -> None:
    """Enter a paddock's grazeable area. An AREA of "map" goes back to its outline's."""
    from swardcast.api import paddocks

    folder = FarmFolder.existing(farm)
    area_ha = None if area.casefold() == "map" else _hectares(area, folder)
    show_outcome(paddocks.set_area(folder, paddock, area_ha, on=on), as_json)


@group.command()
def split(
    farm: FarmPath,
    paddock: Paddock,
    parts: Annotated[
        list[str],
        typer.Argument(metavar="NAME[=AREA]...", help="Parts with no area share what is left."),
    ],
    on: From = None,
    later: Later = None,
    as_json: AsJson = False,
) -> None:
    """End a paddock and start its parts, which take over its grass."""
    from swardcast.api import paddocks

    folder = FarmFolder.existing(farm)
    pairs = (part.partition("=") for part in parts)
    into = {name: _hectares(area, folder) if equals else None for name, equals, area in pairs}
    if len(into) < len(parts):
        raise InputError("Two of the parts have the same name. Give each its own.")
    show_outcome(paddocks.split(folder, paddock, into, on=on, later=later), as_json)


@group.command()
def merge(
    farm: FarmPath,
    names: Annotated[list[str], typer.Argument(metavar="PADDOCK...")],
    into: Annotated[str, option("NAME", "The new paddock's name.")],
    on: From = None,
    later: Later = None,
    as_json: AsJson = False,
) -> None:
    """End several paddocks and start one, which takes over their grass."""
    from swardcast.api import paddocks

    folder = FarmFolder.existing(farm)
    show_outcome(paddocks.merge(folder, names, into, on=on, later=later), as_json)


@group.command()
def retire(
    farm: FarmPath,
    paddock: Paddock,
    on: From = None,
    later: Annotated[
        str | None, option("drop", "Remove its records dated from that day on.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Take a paddock out of use. Its history stays."""
    from swardcast.api import paddocks

    show_outcome(paddocks.retire(FarmFolder.existing(farm), paddock, on=on, later=later), as_json)


def _hectares(text: str, folder: FarmFolder) -> float:
    from swardcast.farm.paddock_lists import parse_area

    return parse_area(text, imperial=folder.settings.units == "imperial")
