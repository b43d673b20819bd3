"""Reading a folder of trials into protocols."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from swardcast.errors import InputError
from swardcast.growth import protocol
from swardcast.growth.model import Events
from swardcast.growth.parameters import RANGES
from swardcast.growth.places import check_hemisphere
from swardcast.growth.protocol import HARVESTS, RESIDUAL, Protocol
from swardcast.tables import Column, Table, read_table
from swardcast.tables.cells import quoted
from swardcast.tables.sheets import WORKBOOKS
from swardcast.weather import columns as weather_columns
from swardcast.weather.series import VARIABLES, Weather

RUN_IN_DAYS = 120  # before an experiment starts, so that its soil has met the real weather
IRRIGATE_BELOW = 0.7  # share of capacity, where irrigation is stated but not recorded
# With no record of nitrogen, a trial is taken to get this after each harvest: about 200 a year.
USUAL_KG_N_HA = 25
LONGEST_RUN_DAYS = 36525
MAX_DAYS = 5_000_000  # of all the experiments together, since each holds its own weather and events
# Station records and gap-filled ones have the odd day whose minimum is above its maximum.
MOST_CROSSED_SHARE = 0.05
FILES = ("sites", "experiments", "weather", "management", "observed")
# Any other column is headed by its own name, and holds bare numbers.
COLUMNS = {
    "lat": Column(("latitude",)),
    "soil_water_capacity_mm": Column(units=("mm",)),
    **{name: weather_columns.COLUMNS[name] for name in VARIABLES},
}

# For each event and unit: the field of `Events`, the amount if it is blank, and the most.
MANAGEMENT = {
    ("cut", "residual_kg_dm_ha"): ("cut_to", RESIDUAL, 10_000),
    ("graze", "residual_kg_dm_ha"): ("graze_to", RESIDUAL, 10_000),
    ("graze", "fraction_removed"): ("graze_share", None, 1),
    ("irrigate", "mm"): ("irrigation_mm", None, 500),
    ("fertilise", "kg_n_ha"): ("kg_n_ha", None, 1000),
}
WEATHER_LIMITS = dict(zip(VARIABLES, ((-70, 50), (-60, 60), (0, 1500), (0, 50)), strict=True))


@dataclass(frozen=True, eq=False)
class Trials:
    """A trial folder. The lists and arrays have one item for each row of observed.csv."""

    protocols: list[Protocol]
    observed: Table
    experiment: list[str]
    day: list[date]
    variable: NDArray[np.str_]
    period_days: NDArray[np.float64]
    notes: list[str]

    def values(self) -> NDArray[np.float64]:
        """Return the measured values, with NaN for blanks. Nothing else reads them."""
        return np.array(self.observed.numbers("value", low=-1000, high=1e6), float)

    def at(self, site: str) -> list[Protocol]:
        """Return one site's experiments."""
        return [each for each in self.protocols if each.site.casefold() == site.casefold()]


class _Site(NamedTuple):
    latitude: float
    capacity_mm: float | None
    ordinals: NDArray[np.intp]  # of its days of weather, in order
    weather: NDArray[np.float32]  # (variables, days)


class _Action(NamedTuple):
    ordinal: int
    field: str
    amount: float


class _Folder(NamedTuple):
    path: Path
    files: dict[str, Path]
    date_order: str | None

    def read(self, name: str, required: str, optional: str = "") -> Table:
        if name not in self.files:
            raise InputError(f"{self.path} has no {name}.csv. Add it, or give another folder.")
        return read_table(
            self.files[name],
            {each: COLUMNS.get(each, Column()) for each in f"{required} {optional}".split()},
            # In a tuple it is no label, or a variable called "growth" would pass for a total.
            required=[(each,) if each == "variable" else each for each in required.split()],
            date_order=self.date_order,
            keep_others=name == "observed",
        )


def trial_files(folder: Path) -> dict[str, Path]:
    """Return those of `FILES` that a folder has, in any letter case. A CSV outranks a workbook."""
    kinds = (".csv", ".tsv", ".txt", *WORKBOOKS)
    found = {path.name.lower(): path for path in sorted(folder.glob("*"))}
    return {
        name: found[name + kind] for kind in kinds[::-1] for name in FILES if name + kind in found
    }


def read_trials(folder: str | Path, date_order: str | None = None) -> Trials:
    """Read sites.csv, experiments.csv, weather.csv, management.csv and observed.csv."""
    folder = Path(folder)
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds experiments.csv.")
    files = _Folder(folder, trial_files(folder), date_order)
    sites = _read_sites(files)
    table = files.read("experiments", "experiment site start", "sward water nitrogen")
    names = _unique(table, "experiment")
    site_keys = _known(table, "site", sites, "sites.csv")
    starts = table.dates("start", required=True)
    water = _known(table, "water", ("irrigated", "rainfed", ""))
    nitrogen = _known(table, "nitrogen", ("ample", "unknown", ""))
    actions = _read_management(files, names)

    observed = files.read("observed", "experiment date variable", "site value period_days")
    rows_of = _group(_known(observed, "experiment", names, "experiments.csv"))
    days = observed.dates("date", required=True)
    ordinals = np.array([day.toordinal() for day in days], np.intp)
    variable = np.char.lower(np.array(observed.text("variable", required=True)))
    period_days = np.array(observed.numbers("period_days", low=1, high=366), float)
    spoken = np.isin(variable, protocol.VARIABLES)
    if not spoken.any():
        cause = f"the model does not predict {quoted(variable[0])}, or any variable in the file."
        raise observed.error(0, cause, f"Write one of {', '.join(protocol.VARIABLES)}.")

    spans = (
        ordinals[rows_of[n]].max(initial=0) - s.toordinal()
        for n, s in zip(names, starts, strict=True)
    )
    if (total := sum(max(span, 0) + RUN_IN_DAYS for span in spans)) > MAX_DAYS:
        raise InputError(
            f"The experiments last {total:,} days in all, and the limit is {MAX_DAYS:,}. "
            "Check their dates, or split the folder."
        )

    protocols = []
    labels = zip(table.text("experiment"), table.text("site"), table.text("sward"), strict=True)
    for index, (name, site_name, sward) in enumerate(labels):
        rows = np.array([row for row in rows_of[names[index]] if spoken[row]], np.intp)
        if not len(rows):
            continue
        site, start = sites[site_keys[index]], starts[index].toordinal()
        first, weather = _weather(site, site_name, min(start, *ordinals[rows]), max(ordinals[rows]))
        done = actions[names[index]]
        events, staggered = _events(done, first, weather.days, start - first)
        if water[index] == "irrigated" and "irrigation_mm" not in events:
            events["irrigate_below"] = np.full((weather.days, 1, 1), IRRIGATE_BELOW, np.float32)
        if nitrogen[index] != "ample" and "kg_n_ha" not in events:
            harvested = np.isfinite([events[each] for each in HARVESTS if each in events])
            events["kg_n_ha"] = np.asarray(USUAL_KG_N_HA * harvested.any(axis=0), np.float32)
        cuts = np.unique([each.ordinal for each in done if each.field == "cut_to"])
        readings = {
            each: protocol.readings(
                each,
                np.array(places, np.intp),
                ordinals[rows[places]] - first,
                period_days[rows[places]],
                start=min(start - first, weather.days),
                cuts=None if staggered else cuts,
            )
            for each, places in _group(variable[rows].tolist()).items()
        }
        protocols.append(
            Protocol(
                experiment=name,
                site=site_name,
                latitude=site.latitude,
                grass="tall_fescue" if "fescue" in sward.lower() else "ryegrass",
                settings=_settings(sward.lower(), nitrogen[index], site),
                weather=weather,
                events=Events(**events),
                plots=protocol.STAGGERED_PLOTS if staggered else 1,
                rows=rows,
                readings=readings,
            )
        )
    notes = [*table.notes, *observed.notes]
    notes += [
        f"The model does not predict {quoted(each)}." for each in np.unique(variable[~spoken])
    ]
    experiment = observed.text("experiment")
    return Trials(protocols, observed, experiment, days, variable, period_days, notes)


def _settings(sward: str, nitrogen: str, site: _Site) -> dict[str, float]:
    settings = {"ample_nitrogen": float(nitrogen == "ample")}
    grass, clover = "ryegrass" in sward or "fescue" in sward, "clover" in sward
    if grass != clover and "grass" not in sward.replace("ryegrass", ""):
        settings["clover_share"] = float(clover)
    if site.capacity_mm:
        settings["soil_water_capacity_mm"] = site.capacity_mm
    return settings


def _weather(site: _Site, name: str, start: int, last: int) -> tuple[int, Weather]:
    """Return the first day and the weather, with as much run-in as the record allows."""
    if last - start > LONGEST_RUN_DAYS:
        raise InputError(
            f"An experiment at {quoted(name)} lasts over {LONGEST_RUN_DAYS:,} days, or 100 years. "
            "Check its dates."
        )
    wanted = np.arange(start - RUN_IN_DAYS, last + 1)
    missing = wanted[~np.isin(wanted, site.ordinals)]
    if np.any(missing >= start):
        day = date.fromordinal(missing[missing >= start][0])
        raise InputError(
            f"weather.csv has no row for {quoted(name)} on {day}.\n"
            "Give every day from each experiment's start to its last measurement."
        )
    first = int(missing.max(initial=wanted[0] - 1)) + 1
    index = np.searchsorted(site.ordinals, np.arange(first, last + 1))
    if first == start:
        # Measurements are of the day before, so there must be one.
        first, index = first - 1, np.concatenate([index[:1], index])
    return first, Weather(date.fromordinal(first), *site.weather[:, index, None].copy())


def _events(
    actions: list[_Action], first: int, days: int, start: int
) -> tuple[dict[str, NDArray[np.float32]], bool]:
    """Return the events, and whether the experiment has staggered cuts in place of a record."""
    events: dict[str, NDArray[np.float32]] = {}
    for ordinal, field, amount in actions:
        if field not in events:
            events[field] = np.full((days, 1, 1), np.nan, np.float32)
        if 0 <= ordinal - first < days:
            today = events[field][ordinal - first]
            adds_up = field in ("irrigation_mm", "kg_n_ha")
            today[:] = amount + (np.nan_to_num(today) if adds_up else 0)
    if events.keys().isdisjoint(HARVESTS):
        return events | {"cut_to": protocol.staggered_cuts(days, start)}, True
    # The sward was not left to go rank before the record began.
    run_in = protocol.rotation(days, 1, start)
    run_in[start:] = np.nan
    return events | {"cut_to": np.fmin(run_in, events.get("cut_to", np.nan))}, False


def _read_sites(files: _Folder) -> dict[str, _Site]:
    table = files.read("sites", "site lat", "soil_water_capacity_mm")
    low, high = RANGES["soil_water_capacity_mm"]
    described = zip(
        _unique(table, "site"),
        table.numbers("lat", required=True, low=-90, high=90),
        table.numbers("soil_water_capacity_mm", low=low, high=high),
        strict=True,
    )
    weather = files.read("weather", f"site date {' '.join(VARIABLES)}")
    rows_of = _group(_keys(weather, "site"))
    dates = weather.dates("date", required=True)
    ordinals = np.array([day.toordinal() for day in dates])
    values = np.array(
        [
            weather.numbers(name, required=True, low=least, high=most)
            for name, (least, most) in WEATHER_LIMITS.items()
        ],
        np.float32,
    )
    months = np.array([day.month for day in dates])
    sites = {}
    for name, latitude, capacity_mm in described:
        rows = np.array(rows_of[name], np.intp)
        rows = rows[np.argsort(ordinals[rows], kind="stable")]
        for row in rows[1:][np.diff(ordinals[rows]) == 0]:
            raise weather.error(row, "the site has this day twice.", "Remove one of the rows.")
        crossed = rows[values[0, rows] > values[1, rows]]
        if len(crossed) > MOST_CROSSED_SHARE * len(rows):
            cause = f"the minimum is above the maximum, as on {len(crossed)} of the site's days."
            raise weather.error(crossed[0], cause, "Check whether tmin_c and tmax_c are swapped.")
        check_hemisphere(f"The site {quoted(name)}", latitude, months[rows], values[1, rows])
        sites[name] = _Site(latitude, capacity_mm, ordinals[rows], values[:, rows])
    return sites


def _read_management(files: _Folder, experiments: Collection[str]) -> dict[str, list[_Action]]:
    """Return what was really done. Nominal rows only suit some other model."""
    actions: dict[str, list[_Action]] = defaultdict(list)
    path = files.files.get("management")
    # A file of headings alone says that nothing was recorded.
    if not path or (path.stat().st_size < 1000 and len(path.read_bytes().strip().splitlines()) < 2):
        return actions
    table = files.read("management", "experiment date event", "amount unit basis")
    columns = zip(
        _known(table, "experiment", experiments, "experiments.csv"),
        table.dates("date", required=True),
        _known(table, "event", dict.fromkeys(event for event, _ in MANAGEMENT)),
        table.numbers("amount", low=0),
        table.text("unit"),
        _known(table, "basis", ("recorded", "estimated", "nominal", "")),
        strict=True,
    )
    for index, (name, day, event, amount, unit, basis) in enumerate(columns):
        units = [each for kind, each in MANAGEMENT if kind == event]
        unit = unit.lower() or (units[0] if amount is None or len(units) == 1 else "")
        if unit not in units:
            mend = f"Write {' or '.join(units)}."
            raise table.error(index, f"{quoted(unit)} is not a unit for {event}.", mend)
        field, usual, most = MANAGEMENT[event, unit]
        amount = usual if amount is None else amount
        if amount is None or amount > most:
            raise table.error(index, f"the amount must be from 0 to {most} {unit}.", "Correct it.")
        if basis != "nominal" or event != "cut":
            actions[name].append(_Action(day.toordinal(), field, amount))
    return actions


def _keys(table: Table, column: str) -> list[str]:
    """Return a column in a form that ignores letter case."""
    return [text.casefold() for text in table.text(column)]


def _unique(table: Table, column: str) -> list[str]:
    table.text(column, required=True)
    keys = _keys(table, column)
    for rows in _group(keys).values():
        if len(rows) > 1:
            raise table.error(rows[1], f"the {column} is there twice.", "Remove or rename one.")
    return keys


def _known(table: Table, column: str, known: Collection[str], listed_in: str = "") -> list[str]:
    keys = _keys(table, column)
    for each in dict.fromkeys(keys):
        if each not in known:
            choices = " or ".join(filter(None, known))
            mend = f"Add it to {listed_in}, or correct it." if listed_in else f"Write {choices}."
            raise table.error(keys.index(each), f"{column} {quoted(each)} is not known.", mend)
    return keys


def _group(labels: Iterable[Hashable]) -> dict:
    groups = defaultdict(list)
    for index, label in enumerate(labels):
        groups[label].append(index)
    return groups
