"""Adding files to a farm. All the files of one call are stored together, or none is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from swardcast.api.kinds import SHEET_KINDS, subject
from swardcast.api.outcome import Outcome
from swardcast.api.record_fields import figures
from swardcast.api.replacing import Replacer
from swardcast.errors import InputError
from swardcast.farm.clock import farm_today, farm_zone
from swardcast.farm.days import EARLIEST, LATEST, Day, as_day
from swardcast.farm.entries import listed
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher, loose_name
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.records import Grazing, Mob, WeatherDay
from swardcast.farm.sheets.bases import basis_name
from swardcast.farm.sheets.choices import Choices, Memory
from swardcast.farm.sheets.job import Job
from swardcast.farm.store import Change, Snapshot, Tally
from swardcast.progress import track
from swardcast.tables.cells import key, quoted
from swardcast.tables.dates import check_order
from swardcast.tables.headers import HeaderFinder
from swardcast.tables.sheets import Sheet, Source, read_sheets, source_name
from swardcast.tables.table import NoRowsError
from swardcast.walks.columns import method_name, unit_name

_DATED = ("columns", "date_order", "year", "preview")
_SHEET = (*_DATED, "date", "sheet")
# The options that each kind takes.
OPTIONS = {
    "paddocks": ("columns", "date", "layer", "name_column", "crs", "where"),
    "mobs": _SHEET,
    "walks": (*_SHEET, "basis", "unit", "method"),
    "grazings": (*_SHEET, "basis"),
    "cuts": (*_SHEET, "basis"),
    "fertiliser": _SHEET,
    "strips": _SHEET,
    "irrigation": _SHEET,
    "closures": _SHEET,
    "pins": _SHEET,
    "budgets": _SHEET,
    "plans": (),
    "weather": _DATED,
    "imagery": ("date", "dem", "orbit", "offset", "bands"),
    "photos": (
        "date",
        "paddock",
        "camera_height_m",
        "frame_width_m",
        "sward_height_cm",
        "method",
        "model",
        "preview",
    ),
    "lidar": ("date", "ground", "crs", "preview"),
}
PREVIEW_ROWS = 100


class RollBackError(Exception):
    """Ends a preview's change before it is committed."""


@dataclass(frozen=True)
class NamedFile(PathLike[str]):
    """A file that lies at `path`, and that its owner knows by another `name`, such as an upload."""

    path: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.path)


class Imported(NamedTuple):
    """The records that some sheets gave. `change` is None if none was stored."""

    rows: list[Any]
    book: PaddockBook
    tally: Tally
    notes: list[str]
    change: int | None


def add(
    folder: FarmFolder,
    kind: str,
    sources: Sequence[Source],
    *,
    columns: Mapping[str, str] | None = None,
    unit: str | None = None,
    method: str | None = None,
    basis: str | None = None,
    date_order: str | None = None,
    date: Day | None = None,
    year: int | None = None,
    sheet: str | None = None,
    preview: bool = False,
    on: Day | None = None,
    layer: str | Sequence[str] | None = None,
    name_column: str | None = None,
    crs: str | int | None = None,
    where: str | Sequence[str] | None = None,
    dem: str | PathLike[str] | None = None,
    orbit: str | PathLike[str] | None = None,
    offset: float | None = None,
    bands: str | Sequence[str] | None = None,
    paddock: str | None = None,
    camera_height_m: float | None = None,
    frame_width_m: float | None = None,
    sward_height_cm: float | None = None,
    model: str | PathLike[str] | None = None,
    ground: str | PathLike[str] | None = None,
) -> Outcome:
    """Import files or DataFrames of one kind of record, as one change that `undo` takes back.

    `columns`, `unit`, `basis` and `date_order` are remembered for files with the same header.

    Parameters
    ----------
    kind : str
        paddocks, mobs, walks, grazings, cuts, fertiliser, strips, irrigation, weather, imagery,
        photos or lidar; or, as `export` writes them, closures, pins, budgets or plans.
    columns : mapping, optional
        The file's own heading for a column, such as ``{"cover": "Feed"}``.
    unit, method : str, optional
        Of a walk: cover, lb_ac, clicks, cm, mm or in; plate or eye.
    basis : {"ground", "above_4cm", "above_5cm"}, optional
        Of the file's covers or residuals, if that is not the farm's.
    date_order : {"dmy", "mdy"}, optional
        Needed only where the file does not show it.
    date, on : date or str, optional
        Two names for the day of a file that has no dates, or from which a map holds.
    year : int, optional
        The year of the first date, where dates have none.
    sheet : str, optional
        The one sheet of a workbook to read.
    preview : bool
        Say what would be stored, and store nothing.
    layer, name_column, crs, where : optional
        For a map, as in `api.paddocks.create`.
    dem, orbit, offset, bands : optional
        For imagery, as in `api.imagery.add_imagery`.
    paddock, camera_height_m, frame_width_m, sward_height_cm, method, model : optional
        For photos, as in `api.photo_farm.add_photos`.
    ground, crs : optional
        For lidar, as in `api.lidar_farm.add_lidar`.
    """
    options: dict[str, Any] = {"columns": columns or None, "unit": unit, "method": method}
    options |= {"basis": basis, "date_order": date_order, "date": date or on, "year": year}
    options |= {"sheet": sheet, "preview": preview or None, "layer": layer or None, "crs": crs}
    options |= {"name_column": name_column, "where": where or None}
    options |= {"dem": dem, "orbit": orbit, "offset": offset, "bands": bands}
    options |= {
        "paddock": paddock,
        "model": model,
        "ground": ground,
        "frame_width_m": frame_width_m,
    }
    options |= {"camera_height_m": camera_height_m, "sward_height_cm": sward_height_cm}
    options = {name: value for name, value in options.items() if value is not None}
    files: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
    check_options(kind, files, options)
    day = as_day(options.pop("date")) if "date" in options else None
    try:
        if kind == "paddocks":
            return _add_paddocks(folder, files, day, options)
        if kind == "plans":
            from swardcast.api.issuing import restore

            return restore(folder, files)
        if kind == "imagery":
            from swardcast.api.imagery import add_imagery

            return add_imagery(folder, files, on=day, **options)
        if kind == "photos":
            from swardcast.api.photo_farm import add_photos

            return add_photos(folder, files, on=day, **options)
        if kind == "lidar":
            from swardcast.api.lidar_farm import add_lidar

            return add_lidar(folder, files, on=day, **options)
        read = add_sheets(folder, kind, files, date=day, **options)
    except InputError as error:
        if "Nothing was" in str(error):
            raise
        gap = "\n" if str(error).endswith('"') else " "
        raise InputError(f"{error}{gap}Nothing was imported.") from None
    notes = read.notes + (_preview(read.rows, read.book, folder) if preview else [])
    return Outcome(kind, read.tally.added, read.tally.replaced, read.tally.unchanged, notes)


def add_sheets(folder: FarmFolder, kind: str, files: list[Any], **options: Any) -> Imported:
    """Import weather or one of `SHEET_KINDS`, with the options of `add`."""
    unit, basis, method = map(options.get, ("unit", "basis", "method"))
    choices = Choices(
        {name.strip(): str(heading) for name, heading in options.get("columns", {}).items()},
        unit and unit_name(unit),
        basis and basis_name(basis),
        check_order(options.get("date_order")),
        method and method_name(method),
        options.get("date"),
        options.get("year"),
    )
    notes: list[str] = []
    with suppress(RollBackError), folder.store.change(_label(kind, files)) as change:
        if kind == "weather":
            rows, tally = _add_weather(folder, change, files, choices, notes)
        else:
            sheet = options.get("sheet")
            rows, tally = _add_sheets(folder, change, kind, files, choices, sheet, notes)
        stored = change.id if change.altered and not options.get("preview") else None
        read = Imported(rows, PaddockBook.read(change), tally, notes, stored)
        if options.get("preview"):
            raise RollBackError
    return read


def mob_spellings(stored: Snapshot) -> dict[tuple[str, ...], str]:
    """Return how the farm spells each of its mobs' names."""
    names = dict.fromkeys(row.mob for row in stored.read(Grazing) + stored.read(Mob))
    return {loose_name(name): name for name in names}


def check_options(kind: str, files: list[Any], options: dict[str, Any]) -> None:
    """Refuse an unknown kind, and options that it does not take."""
    if kind not in OPTIONS:
        raise InputError(f"{kind!r} is not a kind of record. Choose from {', '.join(OPTIONS)}.")
    if not files:
        raise InputError(f"Name at least one file of {kind}.")
    if "columns" not in OPTIONS[kind] and not all(isinstance(f, str | PathLike) for f in files):
        raise InputError(f"{kind.capitalize()} must be files, not tables. Give their paths.")
    for name in options.keys() - set(OPTIONS[kind]):
        raise InputError(f"--{name.replace('_', '-')} does not apply to {kind}. Leave it out.")
    if not EARLIEST.year <= options.get("year", EARLIEST.year) < LATEST.year:
        raise InputError(f"{options['year']} is not a year. Write it like 2025.")


def _label(kind: str, files: list[Any]) -> str:
    return f"{kind} from {listed(list(map(_name, files)))}"


def _name(source: Source) -> str:
    return source.name if isinstance(source, NamedFile) else source_name(source)


def _add_paddocks(
    folder: FarmFolder, files: list[Any], day: Day | None, options: dict[str, Any]
) -> Outcome:
    from swardcast.api.paddocks import add_paddocks
    from swardcast.farm.sheets.history import is_history, restore_history

    def is_exported(source: Source) -> bool:
        is_table = not isinstance(source, str | PathLike) or Path(source).suffix.lower() == ".csv"
        return is_table and is_history(read_sheets(source)[0])

    if not any(map(is_exported, files)):
        return add_paddocks(folder, files, on=day, **options)
    if len(files) > 1 or day or options:
        raise InputError("Add an exported paddock history on its own, with no options.")
    with folder.store.change(_label("paddocks", files)) as change:
        tally = restore_history(change, files[0])
    return Outcome("paddocks", tally.added, tally.replaced, tally.unchanged)


def _add_sheets(
    folder: FarmFolder,
    change: Change,
    kind: str,
    files: list[Any],
    given: Choices,
    sheet: str | None,
    notes: list[str],
) -> tuple[list[Any], Tally]:
    about, memory = SHEET_KINDS[kind], Memory(change, kind)
    matcher = PaddockMatcher(PaddockBook.read(change))
    headings = HeaderFinder(about.columns, given.columns).keys.keys() | memory.headings
    mobs = mob_spellings(change) if "mob" in about.columns else {}
    # Files that overlap give each record once, in whatever order they are named.
    found: Counter[Any] = Counter()
    for source in track(files, f"Reading {kind}", total=len(files)):
        named = [each._replace(file=_name(source)) for each in read_sheets(source, headings)]
        sheets = _chosen(named, sheet)
        choices = _recall(memory, sheets, given, headings, notes)
        try:
            read = about.read(Job(sheets, choices, folder.settings, change, matcher, mobs, notes))
        except NoRowsError as error:
            notes.append(str(error))
            continue
        except InputError as error:
            if not choices.recalled:
                raise
            raise InputError(f"{error}\nIt was read with {choices.recalled_options()}.") from None
        for row, count in Counter(read).items():
            found[row] = max(found[row], count)
    if matcher.guesses:
        pairs = (f'"{typed}" as {name}' for typed, name in matcher.guesses.items())
        notes.append(f"Paddock names were read so: {', '.join(pairs)}.")
    rows = list(found.elements())
    return rows, Replacer(folder, change, matcher.book, notes).put(kind, rows)


def _add_weather(
    folder: FarmFolder, change: Change, files: list[Any], given: Choices, notes: list[str]
) -> tuple[list[Any], Tally]:
    from swardcast.weather.columns import COLUMNS
    from swardcast.weather.files import read_weather_file
    from swardcast.weather.layouts import read_layout
    from swardcast.weather.values import with_stored, without_days_ahead

    memory, imperial = Memory(change, "weather"), folder.settings.units == "imperial"
    headings = HeaderFinder(COLUMNS, given.columns).keys.keys() | memory.headings
    read: list[WeatherDay] = []
    for source in track(files, "Reading weather", total=len(files)):
        choices = given
        if memory or given.lasting:
            choices = _recall(memory, read_layout(source, headings).sheets, given, headings, notes)
        try:
            file = read_weather_file(
                source,
                columns=choices.columns,
                date_order=choices.date_order,
                year=choices.year,
                imperial=imperial,
                zone=farm_zone(folder.settings),
                options=True,
            )
        except NoRowsError as error:
            notes.append(str(error))
            continue
        notes += file.notes
        if isinstance(source, str | PathLike):
            read += without_days_ahead(file.days, farm_today(folder.settings), notes)
        else:
            read += file.days
    if not read:
        return [], Tally()
    since, until = min(row.date for row in read), max(row.date for row in read)
    stored = {row[:2]: row for row in change.read(WeatherDay, since=since, until=until)}
    merged: dict[tuple[Any, ...], WeatherDay] = {}
    changed = set()
    for row in read:
        old = merged.get(row[:2]) or stored.get(row[:2], row)
        (new,) = with_stored([row], [old])
        merged[row[:2]] = new
        if any(was is not None and was != now for was, now in zip(old, new, strict=True)):
            changed.add(str(row.date))
    if changed:
        notes.append(f"Earlier weather figures were replaced on {listed(sorted(changed))}.")
    return list(merged.values()), change.put(merged.values())


def _chosen(sheets: list[Sheet], name: str | None) -> list[Sheet]:
    found = [sheet for sheet in sheets if name is None or key(sheet.name) == key(name)]
    if not found:
        names = listed([quoted(sheet.name) for sheet in sheets if sheet.name]) or "no named sheets"
        raise InputError(f'{sheets[0].file} has no sheet "{name}". It has {names}.')
    return found


def _recall(
    memory: Memory, sheets: Sequence[Sheet], given: Choices, headings: set[str], notes: list[str]
) -> Choices:
    choices = memory.apply(sheets, given, headings)
    if choices.recalled:
        notes.append(f"{sheets[0].file} was read as before, with {choices.recalled_options()}.")
    return choices


def _preview(rows: list[Any], book: PaddockBook, folder: FarmFolder) -> list[str]:
    lines = [
        f"{subject(row, book)}: {figures(row, book, folder.settings)}"
        for row in rows[:PREVIEW_ROWS]
    ]
    more = [f"and {len(rows) - PREVIEW_ROWS} more"] if len(rows) > PREVIEW_ROWS else []
    return [*lines, *more, "This was a preview. Nothing was stored."]
