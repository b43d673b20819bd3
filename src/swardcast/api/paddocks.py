"""Making a farm, and changing its paddocks.

Each edit holds from the day `on` (None: today), and is one change that `undo` takes back.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from swardcast.api.outcome import Outcome
from swardcast.errors import InputError
from swardcast.farm import paddock_edits
from swardcast.farm.days import Day
from swardcast.farm.entries import Entry, checked_area, checked_name, listed, tidy
from swardcast.farm.folder import FarmFolder, building, is_vacant
from swardcast.farm.maps import MAP_SUFFIXES, MapOptions
from swardcast.farm.paddock_history import History
from swardcast.farm.paddock_imports import lay_over
from swardcast.farm.paddock_lists import read_list
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.places import Point, Whereabouts, as_location, locate
from swardcast.farm.sheets.headings import by_acre
from swardcast.farm.store import Store, Tally
from swardcast.farm.synced import sync_warning
from swardcast.tables.sheets import Source, source_name

if TYPE_CHECKING:
    from swardcast.farm.settings import Settings

KIND = "paddocks"
OneOrMore = str | Sequence[str] | None


def create(
    path: str | PathLike[str],
    *,
    paddocks: Source,
    region: str,
    location: Point | str | None = None,
    layer: OneOrMore = None,
    name_column: str | None = None,
    crs: str | int | None = None,
    where: OneOrMore = None,
    columns: Mapping[str, str] | None = None,
) -> Outcome:
    """Make a farm in a new or empty folder, from a map or a list of paddocks.

    Parameters
    ----------
    location : (latitude, longitude), optional
        Taken from the map when not given.
    layer, name_column, crs, where : optional
        A map's layers or KML folders, the field that holds names, its coordinate system, and
        tests such as "category=Grasland". Needed only where a message asks for them.
    columns : mapping, optional
        A list's own headings for `paddock` and for `area_ha` or `area_ac`.
    """
    from swardcast.farm.settings import make_settings
    from swardcast.farm.settings_file import write_location, write_settings

    target = Path(path).resolve()
    if not is_vacant(target):
        what = "is a farm already" if FarmFolder(target).settings_file.exists() else "is not empty"
        raise InputError(f"{path} {what}. Choose a new name, or an empty folder.")
    settings = make_settings({"region": region})
    given = None if location is None else as_location(location, settings.region)
    farm = _whereabouts(settings)._replace(location=given)
    options = MapOptions(_several(layer), name_column, crs, _several(where))
    entries, notes = _read(paddocks, settings, farm, options, columns)
    place = locate(entries, farm, notes)
    with building(target) as folder:
        write_settings(folder.settings_file, tidy(target.name), settings)
        if place:
            write_location(folder.settings_file, place)
        with Store.create(folder.store.path).change("init", by_user=False) as change:
            history = History(change, imperial=farm.imperial)
            tally = lay_over(history, entries, None)
            history.save()
    return Outcome(KIND, tally.added, notes=notes + history.notes + sync_warning(target))


def add_paddocks(
    folder: FarmFolder,
    sources: "Source | Sequence[Source]",
    *,
    on: Day | None = None,
    layer: OneOrMore = None,
    name_column: str | None = None,
    crs: str | int | None = None,
    where: OneOrMore = None,
    columns: Mapping[str, str] | None = None,
) -> Outcome:
    """Attach or replace a map, or add to the list of paddocks. The options are those of `create`.

    With `on`, what the files change holds from that day. Without it they are a correction, which
    holds for the past too. Paddocks that they do not mention stay as they are.
    """
    from swardcast.farm.settings_file import write_location

    files: list[Any] = list(sources) if isinstance(sources, list | tuple) else [sources]
    day = None if on is None else folder.day(on)
    known = farm = _whereabouts(folder.settings)
    options = MapOptions(_several(layer), name_column, crs, _several(where))
    tally, notes = Tally(), []
    label = f"paddocks from {listed(list(map(source_name, files)))}"
    with folder.change_with_settings(label) as (change, settings_file):
        for source in files:
            entries, remarks = _read(source, folder.settings, farm, options, columns)
            farm = farm._replace(location=locate(entries, farm, remarks))
            history = History(change, imperial=farm.imperial)
            tally += lay_over(history, entries, day)
            history.save()
            notes += remarks + history.notes
        if farm.location and not known.location:
            write_location(settings_file, farm.location)
    return Outcome(KIND, tally.added, tally.replaced, tally.unchanged, notes)


def add_paddock(folder: FarmFolder, name: str, area_ha: float, *, on: Day | None = None) -> Outcome:
    """Bring new ground into use."""
    day, entry = folder.day(on), Entry(checked_name(name), checked_area(name, area_ha))
    with _editing(folder, f"add paddock {entry.name}") as history:
        history.start(entry, day)
    return Outcome(KIND, added=1, notes=history.notes)


def rename(folder: FarmFolder, paddock: str, name: str, *, on: Day | None = None) -> Outcome:
    """Give a paddock a new name. It keeps its records."""
    day, name = folder.day(on), checked_name(name)
    with _editing(folder, f"rename paddock {paddock} to {name}") as history:
        changed = history.rename(history.find(paddock, day), name, day)
    return _one(changed, history)


def alias(folder: FarmFolder, paddock: str, name: str, *, on: Day | None = None) -> Outcome:
    """Let imports take another name for a paddock. With no `on`, that holds for all its days."""
    day, name = folder.day(on), checked_name(name)
    with _editing(folder, f"alias {name} for paddock {paddock}") as history:
        changed = history.alias(history.find(paddock, day), [name], None if on is None else day)
    return _one(changed, history)


def set_area(
    folder: FarmFolder, paddock: str, area_ha: float | None, *, on: Day | None = None
) -> Outcome:
    """Enter a paddock's grazeable area, which outranks its outline's. None goes back to that."""
    day, area_ha = folder.day(on), None if area_ha is None else checked_area(paddock, area_ha)
    with _editing(folder, f"area of paddock {paddock}") as history:
        key = history.find(paddock, day)
        if area_ha is None and not history.entry(key, day).outline:
            raise InputError(f"Paddock {paddock} has no outline to take an area from. Give one.")
        changed = history.reshape(key, day, entered_area_ha=area_ha)
    return _one(changed, history)


def split(
    folder: FarmFolder,
    paddock: str,
    into: Mapping[str, float | None] | Sequence[str],
    *,
    on: Day | None = None,
    later: str | None = None,
) -> Outcome:
    """End a paddock and start its parts, given as names, or as names with areas in hectares.

    `later` settles the old paddock's records dated from `on`: "move" gives them to every part,
    and "drop" removes them. Without it they go to the part that keeps the name, or are refused.
    """
    day = folder.day(on)
    parts = dict(into) if isinstance(into, Mapping) else dict.fromkeys(_several(into))
    if len({tidy(name).casefold() for name in parts}) < max(2, len(into)):
        raise InputError("A split needs two or more parts, each with a name of its own.")
    with _editing(folder, f"split paddock {paddock}") as history:
        key = history.find(paddock, day)
        children = paddock_edits.share_area(history, history.entry(key, day), parts)
        paddock_edits.succeed(history, {key: children}, day, later)
    return Outcome(KIND, added=len(children), replaced=1, notes=history.notes)


def merge(
    folder: FarmFolder,
    paddocks: Sequence[str],
    into: str,
    *,
    on: Day | None = None,
    later: str | None = None,
) -> Outcome:
    """End several paddocks and start one on their ground. `later` is as for `split`."""
    day, name = folder.day(on), checked_name(into)
    with _editing(folder, f"merge paddocks into {name}") as history:
        keys = sorted({history.find(paddock, day) for paddock in _several(paddocks)})
        if len(keys) < 2:
            raise InputError("A merge needs two or more different paddocks.")
        whole = paddock_edits.merged(name, [history.entry(k, day) for k in keys], history.notes)
        paddock_edits.succeed(history, {key: [whole] for key in keys}, day, later)
    return Outcome(KIND, added=1, replaced=len(keys), notes=history.notes)


def retire(
    folder: FarmFolder, paddock: str, *, on: Day | None = None, later: str | None = None
) -> Outcome:
    """Take a paddock out of use. Its records from `on` are refused, unless `later` is "drop"."""
    day = folder.day(on)
    with _editing(folder, f"retire paddock {paddock}") as history:
        key = history.find(paddock, day)
        if len(history.book.on(day)) == 1:
            raise InputError(f"Paddock {paddock} is the farm's only one. Add another first.")
        paddock_edits.succeed(history, {key: []}, day, later)
    return _one(True, history)


def list_paddocks(folder: FarmFolder, *, on: Day | None = None) -> list[dict[str, Any]]:
    """Return the paddocks in use on a day.

    Each has `name`, `area_ha`, `entered_area_ha`, `mapped_area_ha`, `aliases`, `since` (None if
    it has always been there) and `parents`, the names of those it was split or merged from.
    """
    day = folder.day(on)
    with folder.store.snapshot() as snapshot:
        book = PaddockBook.read(snapshot)
    rows = []
    for paddock in book.on(day):
        stored, shape = book.paddocks[paddock.id], book.shape(paddock.id, day)
        aliases = [row for row in book.names[paddock.id] if row.alias]
        since = stored.valid_from
        rows.append(
            {
                "name": paddock.name,
                "area_ha": paddock.area_ha,
                "entered_area_ha": shape.entered_area_ha,
                "mapped_area_ha": shape.mapped_area_ha,
                "aliases": sorted({row.name for row in aliases if (row.date or date.min) <= day}),
                "since": since,
                "parents": sorted(
                    book.describe(p, since or day).name for p in stored.parents.split()
                ),
            }
        )
    return rows


def _read(
    source: Any,
    settings: "Settings",
    farm: Whereabouts,
    options: MapOptions,
    columns: Mapping[str, str] | None,
) -> tuple[list[Entry], list[str]]:
    suffix = Path(source).suffix.lower() if isinstance(source, str | PathLike) else ""
    if suffix in (".shx", ".dbf", ".prj"):
        raise InputError(f"{source} is one part of a shapefile. Give the .shp file beside it.")
    if suffix in MAP_SUFFIXES:
        from swardcast.farm.maps.reading import read_map

        named = options.name_column or (columns or {}).get("paddock")
        return read_map(Path(source), options._replace(name_column=named), farm)
    if options.layers or options.crs or options.where:
        raise InputError(f"--layer, --crs and --where are for maps, not for {source_name(source)}.")
    named_by = {"paddock": options.name_column} if options.name_column else {}
    return read_list(source, {**named_by, **(columns or {})}, by_acre=by_acre(settings))


def _whereabouts(settings: "Settings") -> Whereabouts:
    place = settings.location
    location = (place.latitude, place.longitude) if place else None
    return Whereabouts(settings.region, location, settings.units == "imperial")


def _several(value: OneOrMore) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else tuple(map(str, value or ()))


@contextmanager
def _editing(folder: FarmFolder, label: str) -> Iterator[History]:
    with folder.store.change(tidy(label)) as change:
        history = History(change, imperial=folder.settings.units == "imperial")
        yield history
        history.save()


def _one(changed: bool, history: History) -> Outcome:
    return Outcome(KIND, replaced=int(changed), unchanged=int(not changed), notes=history.notes)
