"""Making samples to train on: readings, each with the image and weather that go with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from swardcast.api import satellite_points as points
from swardcast.api.files import File, check_outputs, write_frame
from swardcast.api.imagery import update_imagery
from swardcast.api.imagery_series import FarmImagery
from swardcast.api.satellite_sources import Sources, Supplier, recorded_weather
from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.satellite import companions
from swardcast.satellite.bands import BANDS
from swardcast.satellite.models.samples import RADAR
from swardcast.satellite.models.seasons import SEASONS
from swardcast.satellite.sampling import matching, pixels
from swardcast.tables import Source
from swardcast.weather.record import Record

MAX_GROWTH_RATE = 300
ORDINAL_OF_1970 = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Sampled:
    """The samples, their measured columns, what was left out with its `reason`, and notes."""

    rows: pd.DataFrame
    targets: tuple[str, ...]
    left_out: pd.DataFrame
    notes: tuple[str, ...]

    @property
    def reasons(self) -> dict[str, int]:
        """How many readings were left out for each reason, the commonest first."""
        counts = self.left_out.groupby("reason")["readings"].sum().sort_values(ascending=False)
        return {str(reason): int(count) for reason, count in counts.items()}


class _Material(NamedTuple):
    """Readings by place and date, some with a `reason` already, and what they are paired with."""

    readings: pd.DataFrame
    targets: list[str]
    looks: pd.DataFrame
    grazings: pd.DataFrame
    weather: list[Record]


def samples(
    source: Source,
    *,
    output: File | None = None,
    match: str = "australia",
    growth: Sequence[float] = (),
    grazings: "Source | None" = None,
    sources: Sources | None = None,
    fetch: bool = True,
    crs: str | int | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
) -> Sampled:
    """Pair a farm's walks, or a sheet of geolocated readings, with imagery and weather.

    Parameters
    ----------
    output : path, optional
        Where to write the samples. What was left out goes beside it, as NAME-left-out.csv.
    match : {"australia", "wallonia"}
        Whose rule chooses the image.
    growth : sequence of float, optional
        One rate, or twelve from January, to limit the Australian lag. [kg DM/ha/d]
    grazings : path or DataFrame, optional
        Grazings and cuts, for a sheet of readings.
    fetch : bool
        Whether a farm first fetches what it lacks around its walks.
    crs : optional
        The coordinate system of a sheet's eastings and northings.
    """
    sources, notes = sources or Sources(), list[str]()
    if match not in matching.RULES:
        raise InputError(f'There is no match "{match}". Choose {" or ".join(matching.RULES)}.')
    if len(growth) not in (0, 1, 12) or not all(0 <= rate <= MAX_GROWTH_RATE for rate in growth):
        raise InputError(
            f"Give one growth rate, or twelve from January, of 0 to {MAX_GROWTH_RATE} kg DM/ha/d."
        )
    check_outputs([source, grazings, sources.weather], output, output and left_out_file(output))
    if isinstance(source, str | PathLike) and Path(source).is_dir():
        sources.refuse_for_a_farm(Path(source))
        if grazings is not None:
            raise InputError(f"{source} is a farm. Add grazings to it with `swardcast add`.")
        material = _of_farm(FarmFolder.existing(Path(source)), sources, fetch, notes)
    else:
        if not fetch:
            raise InputError("--no-fetch is for a farm. Give --imagery and --weather instead.")
        supplier = Supplier(sources, output, notes)
        found = points.read_points(source, notes, crs=crs, columns=columns, date_order=date_order)
        material = _of_points(*found, supplier, grazings, date_order, notes)
    rows, left_out = _paired(material, match, list(growth), notes)
    if output:
        write_frame(output, rows)
        write_frame(left_out_file(output), left_out)
    return Sampled(rows, tuple(material.targets), left_out, tuple(dict.fromkeys(notes)))


def left_out_file(output: File) -> Path:
    """Return where the readings that were left out are listed."""
    return Path(output).parent / f"{Path(output).stem}-left-out.csv"


def _of_farm(folder: FarmFolder, sources: Sources, fetch: bool, notes: list[str]) -> _Material:
    from swardcast.weather.fetch import fetch_weather

    readings, targets, grazings = points.farm_readings(folder)
    if (readings["reason"] != "").all():
        raise InputError(f"{folder.path} has no map. Add one with `swardcast add FARM paddocks`.")
    record = sources.given_weather(notes)
    first, last = (day.date() for day in readings["date"].agg(["min", "max"]))
    if fetch and folder.settings.imagery.enabled:
        near = timedelta(companions.NEAREST_DAYS)
        notes += update_imagery(folder, start=first - near, end=last + near).failures
    if record is None:
        record = recorded_weather(folder, last, notes)
        if fetch and np.isnan(companions.weather_sums(record, _ordinals(readings))).any():
            start = first - timedelta(max(companions.SUM_DAYS))
            notes += fetch_weather(folder, start=start, end=last).failures
            record = recorded_weather(folder, last, notes)
    looks = FarmImagery(folder).series().rename(columns={"paddock_id": "place"})
    return _Material(readings.assign(weather=0), targets, looks, grazings, [record])


def _of_points(
    rows: pd.DataFrame,
    targets: list[str],
    supplier: Supplier,
    grazings: "Source | None",
    date_order: str | None,
    notes: list[str],
) -> _Material:
    gaps = [rows["date"].isna(), rows["latitude"].isna(), rows[targets].isna().all(axis=1)]
    reasons = np.select(gaps, ["no date", "no position", "no reading"], "")
    if (reasons != "").all():
        raise InputError("No row has a date, a position and a reading. Check those columns.")
    medians, land = pixels.pixel_medians(rows[reasons == ""], targets)
    # With no paddock named, only a pixel's own readings can show its grazings.
    medians["paddock"] = medians["plot"].mask(medians["plot"] == "", medians["place"].astype(str))
    events = points.read_grazings(grazings, medians, date_order, notes)
    looks = pixels.pixel_looks(medians, land, supplier.imagery(pixels.dates_wanted(medians, land)))
    first, last = (day.date() for day in medians["date"].agg(["min", "max"]))
    middles = medians.groupby(medians["place"] // pixels.PLACES_PER_BLOCK)
    records, medians["weather"] = supplier.weather(
        middles["latitude"].transform("median").to_numpy(),
        middles["longitude"].transform("median").to_numpy(),
        first - timedelta(max(companions.SUM_DAYS)),
        last,
    )
    unusable = rows.assign(reason=reasons, readings=1, place=-1, weather=0)[reasons != ""]
    readings = pd.concat([medians.assign(reason=""), unusable], ignore_index=True)
    return _Material(readings, targets, looks, events, records)


def _paired(
    material: _Material, rule: str, growth: list[float], notes: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    readings, targets = material.readings, material.targets
    rows = readings[readings["reason"] == ""].drop(columns="reason")
    rows = rows.assign(
        season=np.array(SEASONS)[matching.seasons_of(rows)],
        stage=matching.stages(rows, max(targets, key=lambda name: rows[name].count())),
        growth=matching.growth_rates(rows, growth),
    )
    rows[list(companions.WEATHER)] = _weather(rows, material.weather)
    rows = matching.match(rows, material.looks, material.grazings, rule)
    left_out = pd.concat([readings[readings["reason"] != ""], rows[rows["reason"] != ""]])
    rows = rows[rows["reason"] == ""]

    known = rows[list(companions.WEATHER)].notna().all(axis=1)
    if any(record.source_since for record in material.weather) and not known.all():
        notes.append(f"Samples with gaps in their weather, which are left blank: {sum(~known)}.")
    where = ["site", "plot", "date", "latitude", "longitude"]
    order = [*where, *targets, "readings", "season", "irrigated", "stage", "image_date"]
    order += ["lag_days", *BANDS, "radar_date", "radar_kind", *RADAR, *companions.WEATHER]
    rows = rows.filter(order)
    always = rows.columns.isin([*targets, "site", "date", "readings"])
    rows = rows.loc[:, always | (rows.notna() & (rows != "")).any()]
    digits = dict.fromkeys(BANDS, 5) | dict.fromkeys(RADAR, 2) | dict.fromkeys(where[3:], 7)
    digits = {name: places for name, places in digits.items() if name in rows}
    rows = rows.astype(dict.fromkeys(digits, float)).round(digits)
    left_out = left_out.filter(["row", *where, *targets, "readings", "reason"])
    left_out = left_out.sort_values("row" if "row" in left_out else "date", kind="stable")
    return rows.reset_index(drop=True), left_out.reset_index(drop=True)


def _weather(rows: pd.DataFrame, records: list[Record]) -> np.ndarray:
    """Return each row's sums, worked out once for each paddock and date."""
    keys = ["weather", *matching.PADDOCK, "date"]
    walks = rows[keys].drop_duplicates().sort_values("date", ignore_index=True)
    gaps = walks.groupby(keys[:-1])["date"].diff().dt.days.fillna(0).to_numpy(int)
    sums = np.empty((len(walks), len(companions.WEATHER)))
    for place, own in walks.groupby("weather").indices.items():
        record = records[int(str(place))]
        sums[own] = companions.weather_sums(record, _ordinals(walks)[own], gaps[own])
    return sums[rows[keys].merge(walks.reset_index(), on=keys, how="left")["index"]]


def _ordinals(rows: pd.DataFrame) -> np.ndarray:
    return rows["date"].to_numpy("datetime64[D]").astype(np.int64) + ORDINAL_OF_1970
