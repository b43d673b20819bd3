"""The readings that `satellite samples` starts from: a farm's, or a sheet of loose ones."""

from collections.abc import Mapping
from datetime import date, timedelta

import numpy as np
import pandas as pd
import shapely

from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.maps import ground
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.places import Whereabouts
from swardcast.farm.records import Cut, Grazing, Irrigation, Reading
from swardcast.farm.sheets.events import GRAZING_COLUMNS
from swardcast.farm.units import CM_PER_CLICK
from swardcast.satellite.models.columns import label
from swardcast.satellite.models.samples import (
    COLUMNS,
    MAX_TARGET,
    labels_in,
    standard_columns,
    standard_name,
)
from swardcast.tables import PADDOCK, Column, Source, Table, read_table
from swardcast.walks import columns as walk
from swardcast.walks.observations import CLICKS_PER_UNIT, ground_cover

MASS, HEIGHT = "mass_kg_dm_ha", "height_cm"
WALKED = ("cover", "lb_ac", "height_cm", "height_mm", "height_in", "clicks", "height")
MEASURES = (*WALKED, "mass_g_m2", "mass_t_ha")
# What cut samples are called.
CUT = ("dm yield", "dry matter", "dry matter yield", "dry biomass", "standing biomass", "agb")
_COVER = walk.COLUMNS["cover"]
_MASSES = (*CUT, "mass", "biomass", "yield", "dm")
POINT_COLUMNS = {
    **{name: walk.COLUMNS[name] for name in ("date", "latitude", "longitude", *WALKED)},
    "cover": _COVER._replace(synonyms=(*_COVER.synonyms, *CUT)),
    "mass_g_m2": Column(tuple(f"{name} g{dm}/m2" for name in _MASSES for dm in ("", " DM"))),
    "mass_t_ha": Column(tuple(f"{name} t{dm}/ha" for name in _MASSES for dm in ("", " DM"))),
    "easting": Column(("x",), units=("m",)),
    "northing": Column(("y",), units=("m",)),
    "site": COLUMNS["site"],
    "paddock": PADDOCK,
    "irrigated": Column(("irrigation", "management")),
}
# A paddock counts as irrigated for this long after it was last watered.
IRRIGATED_DAYS = 365
# The Walloon paper had 73,000.
MAX_READINGS = 1_000_000


def read_points(
    source: Source,
    notes: list[str],
    *,
    crs: str | int | None,
    columns: Mapping[str, str] | None,
    date_order: str | None,
) -> tuple[pd.DataFrame, list[str]]:
    """Return a sheet's rows, and its measured columns, which keep their own names and units."""
    required = [("date",), ("latitude", "northing"), ("longitude", "easting"), MEASURES]
    table = read_table(
        source, POINT_COLUMNS, required=required, mapping=columns, date_order=date_order
    )
    if len(table) > MAX_READINGS:
        raise InputError(
            f"{table.file} has {len(table):,} rows, and the limit is {MAX_READINGS:,}. Split it by "
            "site, and join the samples afterwards."
        )
    found, _ = standard_columns(table, notes)
    measures = {
        _heading(table, name): np.array(table.numbers(name, low=0, high=MAX_TARGET), float)
        for name in MEASURES
        if name in table
    }
    longitudes, latitudes = _positions(table, crs).T
    rows = pd.DataFrame(
        {
            "row": [table.row(at) for at in range(len(table))],
            "site": labels_in(table, "site"),
            "plot": labels_in(table, "paddock"),
            "date": found["date"],
            "latitude": latitudes,
            "longitude": longitudes,
            "irrigated": found.get("irrigated", np.nan),
        }
        | measures
    )
    notes += table.notes
    if "irrigated" in table and (unknown := rows["irrigated"].isna().sum()):
        notes.append(f"Rows with no yes or no under {table.headings['irrigated']}: {unknown}.")
    return rows, list(measures)


def _heading(table: Table, name: str) -> str:
    own = standard_name(table.headings[name])
    return name if not own or own in (*COLUMNS, "row", "place", "growth", "stage") else own


def _positions(table: Table, crs: str | int | None) -> np.ndarray:
    """Return longitude and latitude, with NaN where the meter had no fix."""
    in_degrees = "latitude" in table and "longitude" in table
    if in_degrees and not (crs and "easting" in table):
        axes = [table.numbers("longitude", low=-180, high=180), table.numbers("latitude")]
    else:
        axes = [table.numbers("easting"), table.numbers("northing")]
    points = np.array(axes, float).T
    points[np.isnan(points).any(axis=1) | (points == 0).all(axis=1)] = np.nan
    known = ~np.isnan(points[:, 0])
    if known.any() and (crs or not in_degrees):
        try:
            placed = ground.to_degrees(shapely.points(points[known]), crs, Whereabouts(""))[0]
        except InputError as error:
            raise InputError(f"{table.file}: {error}") from None
        points[known] = shapely.get_coordinates(placed)
    return points


def read_grazings(
    source: "Source | None", samples: pd.DataFrame, date_order: str | None, notes: list[str]
) -> pd.DataFrame:
    """Return a sheet of grazings and cuts, under the samples' own names for sites and paddocks."""
    if source is None:
        return _grazings([])
    wanted = {name: GRAZING_COLUMNS[name] for name in ("paddock", "date_in", "date_out")}
    wanted["site"] = COLUMNS["site"]
    table = read_table(source, wanted, required=["paddock", "date_in"], date_order=date_order)
    entered = table.dates("date_in", required=True, settle_with=["date_out"])
    left = table.dates("date_out", settle_with=["date_in"])
    sites: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for site, plot in samples[["site", "plot"]].drop_duplicates().itertuples(index=False):
        for known in label(site), "":
            sites.setdefault((known, label(plot)), []).append((site, plot))
    rows, unknown = [], set()
    grazed = zip(table.text("site"), table.text("paddock", required=True), strict=True)
    for at, names in enumerate(grazed):
        own = sites.get((label(names[0]), label(names[1])), [])
        if len(own) > 1:
            raise table.error(at, f"several sites have a {names[1]}.", "Add a column for the site.")
        if (left[at] or entered[at]) < entered[at]:
            raise table.error(at, "the stock left before they went in.", "Correct the dates.")
        unknown |= set() if own else {names[1]}
        rows += [(*paddock, entered[at], left[at] or entered[at]) for paddock in own]
    if unknown:
        notes.append(f"{table.file}: these have no readings: {', '.join(sorted(unknown)[:10])}.")
    return _grazings(rows)


def _grazings(rows: list[tuple[str, str, date, date]]) -> pd.DataFrame:
    types = dict.fromkeys(("site", "paddock"), "str")
    types |= dict.fromkeys(("date_in", "date_out"), "datetime64[s]")
    return pd.DataFrame(rows, columns=list(types)).astype(types)


def irrigated(watered: list[Irrigation], paddocks: list[tuple[str, date]]) -> list[float]:
    """Return 1 for each paddock id that was watered in the year up to its day, and 0 for others."""
    days: dict[str, list[date]] = {}
    for row in watered:
        days.setdefault(row.paddock_id, []).extend([row.date] * (row.mm > 0))
    year = timedelta(IRRIGATED_DAYS)
    return [float(any(on - year < d <= on for d in days.get(key, ()))) for key, on in paddocks]


def farm_readings(folder: FarmFolder) -> tuple[pd.DataFrame, list[str], pd.DataFrame]:
    """Return a row for each paddock and walk, its measured columns, and the grazings and cuts.

    Mass is to ground level. Where a paddock was plated, its eye estimates of that day are not used.
    """
    settings, site = folder.settings, folder.name
    with folder.store.snapshot() as snapshot:
        book, readings = PaddockBook.read(snapshot), snapshot.read(Reading)
        watered = snapshot.read(Irrigation)
        events = [(site, *row[1::-1], row.date_out) for row in snapshot.read(Grazing)]
        events += [(site, *row[1::-1], row.date) for row in snapshot.read(Cut)]
    if not readings:
        raise InputError(f"{folder.path} has no walks. Add some with `swardcast add FARM walks`.")
    plated = {row[:2] for row in readings if row.method == "plate"}
    readings = [row for row in readings if row.method == "plate" or row[:2] not in plated]
    groups = pd.DataFrame(
        {
            "date": [row.date for row in readings],
            "place": [row.paddock_id for row in readings],
            MASS: [ground_cover(row, settings) for row in readings],
            HEIGHT: [
                row.value * CLICKS_PER_UNIT.get(row.unit, np.nan) * CM_PER_CLICK for row in readings
            ],
        }
    ).groupby(["date", "place"])
    rows = groups.mean().round(2).assign(readings=groups.size()).reset_index()
    walked = list(zip(rows["place"], rows["date"], strict=True))
    paddocks = [book.describe(*each) for each in walked]
    names = {key: book.describe(key, date.max).name for key in book.paddocks}
    rows = rows.astype({"date": "datetime64[s]"}).assign(
        site=site,
        plot=rows["place"].map(names),
        paddock=rows["place"],
        latitude=settings.latitude,
        irrigated=irrigated(watered, walked),
        reason=["" if each.outline else "the paddock has no outline" for each in paddocks],
    )
    return rows, [name for name in (MASS, HEIGHT) if rows[name].notna().any()], _grazings(events)
