"""Listing, entering and correcting single records.

What a person enters is laid out as a sheet and given to that kind's importer, so a form and a
file meet the same checks.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from operator import attrgetter
from typing import Any

from swardcast.api.imports import mob_spellings
from swardcast.api.kinds import SHEET_KINDS
from swardcast.api.outcome import Outcome
from swardcast.api.record_fields import (
    FIELDS,
    Stored,
    columns_of,
    describe,
    record_type,
    records_of_day,
    reference,
)
from swardcast.errors import InputError
from swardcast.farm.days import EARLIEST, LATEST, Day, as_day
from swardcast.farm.entries import MAX_NAME_LENGTH, tidy
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook, name_order
from swardcast.farm.records import Grazing, WeatherDay
from swardcast.farm.sheets.choices import Choices
from swardcast.farm.sheets.events import MAX_STAY_DAYS
from swardcast.farm.sheets.job import Job
from swardcast.farm.store import TABLES, Change, Snapshot, Tally
from swardcast.tables.cells import Cell
from swardcast.tables.sheets import FRAME, Sheet
from swardcast.walks.sheet import is_typed
from swardcast.weather.sources import FARM
from swardcast.weather.values import with_stored

MAX_NOTE_LENGTH = 500
GONE = "That record has been changed or removed since. Look it up again."

_PLACE = re.compile(rf"^{FRAME}(?:, row \d+)?:? ")
# Advice that only makes sense of a file.
_OF_FILES = re.compile(r"--[a-z]|\b(?:cells?|rows?|columns?|swardcast|intake_kg)\b")


@dataclass(frozen=True)
class Saved(Outcome):
    """`change` is what `undo` takes as `only`. It is None if nothing changed."""

    change: int | None = None

    @classmethod
    def of(cls, kind: str, change: Change, tally: Tally, notes: Sequence[str] = ()) -> "Saved":
        """Return the outcome of a change that put rows."""
        counts = tally.added, tally.replaced, tally.unchanged
        return cls(kind, *counts, list(notes), change.id if change.altered else None)


def records(
    folder: FarmFolder,
    kind: str,
    *,
    paddock: str | None = None,
    since: Day | None = None,
    until: Day | None = None,
    most: int | None = None,
) -> list[Stored]:
    """Return records, newest first. `most` stops at the end of the day that reaches that many.

    Weather is the farm's own, without what was fetched.
    """
    first, last = as_day(since or EARLIEST), as_day(until) if until else LATEST
    if paddock is not None and "paddock_id" not in record_type(kind)._fields:
        raise InputError(f"A paddock does not apply to {kind}. Leave it out.")
    equal = {"source": FARM} if kind == "weather" else {}
    with folder.store.snapshot() as stored:
        book = PaddockBook.read(stored)
        if paddock is not None:
            equal["paddock_id"] = paddock_named(book, paddock, folder.day(None), last, first)
        rows = stored.newest(record_type(kind), most, first, last, **equal)
    found = [describe(kind, row, book, folder.settings) for row in rows]
    return sorted(found, key=lambda row: (-row.date.toordinal(), name_order(row.about)))


def record(folder: FarmFolder, kind: str, ref: str) -> Stored:
    """Return the record with a reference."""
    with folder.store.snapshot() as stored:
        return describe(kind, _find(stored, kind, ref), PaddockBook.read(stored), folder.settings)


def enter(folder: FarmFolder, kind: str, values: Mapping[str, Any]) -> Saved:
    """Store a record, given by the columns of its sheet. `paddock` may be a list of names.

    As in an import, it takes the place of the paddock's or mob's record of that day, and weather
    fills in that day's. Only a second dressing or irrigation stands beside the first.
    """
    notes: list[str] = []
    with folder.store.change(kind) as change:
        book = PaddockBook.read(change)
        rows = _read(folder, change, book, kind, values, notes)
        change.label = _label(f"entry of {kind}", describe(kind, rows[0], book, folder.settings))
        if len(rows) > 1:
            change.label = f"entry of {kind} in {len(rows)} paddocks on {rows[0].date}"
        if kind == "weather":
            day = rows[0].date
            rows = with_stored(rows, change.read(WeatherDay, since=day, until=day))
        beside = kind in ("fertiliser", "strips", "irrigation")
        tally = change.put(rows, replace=is_typed if kind == "walks" else not beside)
        for old in (describe(kind, row, book, folder.settings) for row in tally.outdated):
            notes.append(f"Before, {old.about or 'that day'} had: {old.text or 'no residual'}.")
        return Saved.of(kind, change, tally, notes)


def correct(folder: FarmFolder, kind: str, ref: str, changes: Mapping[str, Any]) -> Saved:
    """Change some of a record's values. None clears one."""
    notes: list[str] = []
    with folder.store.change(kind) as change:
        book, old = PaddockBook.read(change), _find(change, kind, ref)
        before = describe(kind, old, book, folder.settings)
        change.label = _label(f"correction of {kind}", before)
        values = dict(before.values)
        for field in FIELDS[kind]:
            if field.imperial and field.imperial.column in changes:
                del values[field.name]
        if kind == "walks" and changes.get("unit", old.unit) == old.unit:
            values |= {"slope": old.slope, "intercept": old.intercept}
            values |= {} if "basis" in changes else {"basis_offset": old.basis_offset}
        elif kind == "walks":
            del values["basis"]
        elif kind == "fertiliser":
            values = _still_true(values | {"available_share": old.available_share}, changes)
        new, *others = _read(folder, change, book, kind, values | dict(changes), notes)
        if others:
            raise InputError("A record has one paddock. Choose one.")
        if new == old:
            return Saved(kind, unchanged=1)
        _take_out(change, old)
        there = change.read(type(new), since=new.date, until=new.date)
        key = attrgetter(*TABLES[type(new)][1])
        if (kind == "weather" or SHEET_KINDS[kind].alone) and key(new) in map(key, there):
            about = describe(kind, new, book, folder.settings).about or "The farm"
            raise InputError(
                f"{about} already has such a record on {new.date}. Correct or remove that one."
            )
        change.put([*there, new])
        return Saved.of(kind, change, Tally(replaced=1), notes)


def remove_record(folder: FarmFolder, kind: str, ref: str) -> Saved:
    """Take one record out."""
    with folder.store.change(kind) as change:
        old = _find(change, kind, ref)
        before = describe(kind, old, PaddockBook.read(change), folder.settings)
        change.label = _label(f"removal of {kind}", before)
        _take_out(change, old)
        return Saved.of(kind, change, Tally())


def graze(folder: FarmFolder, paddock: str, mob: str = "", on: Day | None = None) -> Saved:
    """Record that a mob is in a paddock, until its grass runs out or the mob is recorded elsewhere.

    If it was there the day before, it stays on. Saying so twice changes nothing.
    """
    from swardcast.advice.stays import days_of_grass, moved
    from swardcast.api.planning import FEWEST_DAYS, plan

    day = folder.day(on)
    # Worked out first, so that the twin does not run while the records are locked.
    ahead = plan(folder, day, FEWEST_DAYS)
    with folder.store.change("grazings") as change:
        book = PaddockBook.read(change)
        values = {"paddock": paddock, "mob": mob, "date_in": day}
        new = _read(folder, change, book, "grazings", values, [])[0]
        entered = describe("grazings", new, book, folder.settings)
        change.label = _label("entry of grazings", entered)
        recent = change.read(Grazing, since=day - timedelta(MAX_STAY_DAYS))
        days = days_of_grass(ahead, new.mob, entered.about, folder.settings.feed.utilisation)
        stays = moved([row for row in recent if row.mob == new.mob], new, days)
        if not stays:
            return Saved("grazings", unchanged=1)
        shut = (row.shut for row in ahead.paddock_rows if row.name == entered.about and row.shut)
        notes = [f"Paddock {entered.about} is shut ({reason}): keep stock out." for reason in shut]
        if sum(row.date == day for row in stays) > 1:
            notes.append("The mob keeps today's other paddock too. If that one was a slip, undo.")
        return Saved.of("grazings", change, change.put(stays), notes)


def paddock_named(book: PaddockBook, name: str, *days: date) -> str:
    """Return the id of the paddock that has a name on the first of some days on which one has."""
    matcher, errors = PaddockMatcher(book), []
    for day in days:
        try:
            return matcher.find(name, day)
        except InputError as error:
            errors.append(str(error))
    raise InputError(in_a_form(errors[0], {}))


def in_a_form(message: str, labels: Mapping[str, str]) -> str:
    """Return an importer's message without what it says of files. `labels` are by column."""
    cause, *mends = _PLACE.sub("", message).splitlines()
    sentences = [each for line in mends for each in re.split(r"(?<=[.?]) ", line)]
    column, _, rest = cause.partition(" ")
    cause = f"{labels.get(column, column)} {rest}"
    kept = [each for each in sentences if not _OF_FILES.search(each)]
    return " ".join([cause[0].upper() + cause[1:], *kept])


def _find(stored: Snapshot, kind: str, ref: str) -> Any:
    for row in records_of_day(stored, record_type(kind), ref):
        if reference(row) == ref:
            return row
    raise InputError(GONE)


def _take_out(change: Change, row: Any) -> None:
    """Remove one record, though a meter may have logged several that are just like it."""
    rest = change.read(type(row), since=row.date, until=row.date)
    if rest.count(row) == 1:
        change.remove([row])
    else:
        rest.remove(row)
        change.put(rest)


def _label(action: str, row: Stored) -> str:
    return f"{action}{f' for {row.about}' if row.about else ''} on {row.date}"


def _still_true(dressing: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Return a dressing's values without those that the changes outdate."""
    changed = {name for name, value in changes.items() if value != dressing.get(name)}
    outdated = set()
    if "product" in changed:
        outdated |= {"n_percent", "organic", "available_share"}
    if "organic" in changed:
        outdated.add("available_share")
    if changed & {"kg_n_ha", "units_ac", "lb_n_ac"}:
        outdated |= {"kg_n_ha"} | (set() if "rate" in changed else {"rate", "n_percent"})
    elif (
        changed & {"product", "rate", "rate_unit", "n_percent"} and (dressing | {**changes})["rate"]
    ):
        outdated.add("kg_n_ha")
    return {name: value for name, value in dressing.items() if name not in outdated}


def _read(
    folder: FarmFolder,
    change: Change,
    book: PaddockBook,
    kind: str,
    values: Mapping[str, Any],
    notes: list[str],
) -> list[Any]:
    """Return the records that the kind's importer makes of some values."""
    sheet, said = _sheet(kind, values), list[str]()
    labels = {
        column: field.label
        for field in FIELDS[kind]
        for column in (field.name, field.measure(folder.settings).column)
    }
    try:
        if kind == "weather":
            rows: list[Any] = _read_weather(sheet)
            if rows[0].date > folder.day(None) + timedelta(1):
                raise InputError(f"{rows[0].date} is still to come. Check the date.")
        else:
            choices, matcher = Choices(basis=folder.settings.cover.basis), PaddockMatcher(book)
            job = Job([sheet], choices, folder.settings, change, matcher, mob_spellings(change))
            rows, said = SHEET_KINDS[kind].read(job), job.notes
    except InputError as error:
        raise InputError(in_a_form(str(error), labels)) from None
    if not rows:
        raise InputError("That is not a reading. Give a number; a bare 0 means not measured.")
    notes += [in_a_form(re.sub(r"row \d+ \((.*)\)", r"\1", note), labels) for note in said]
    return rows


def _read_weather(sheet: Sheet) -> list[WeatherDay]:
    import pandas as pd

    from swardcast.weather.files import read_weather

    return read_weather(pd.DataFrame(list(sheet.rows[1:]), columns=list(sheet.rows[0])))


def _sheet(kind: str, values: Mapping[str, Any]) -> Sheet:
    for name in sorted(values.keys() - (columns_of(kind).keys() - {"source"})):
        names = ", ".join(field.name for field in FIELDS[kind])
        raise InputError(f"{tidy(name)[:40]!r} does not apply to {kind}. Give {names}.")
    given = {name: value for name, value in values.items() if value not in (None, "", [])}
    for field in FIELDS[kind]:
        has = {field.name, field.imperial and field.imperial.column} & given.keys()
        if field.required and field.type in ("date", "paddock") and not has:
            raise InputError(f"{field.label} is missing.")
        if field.type == "date" and has:
            given[field.name] = as_day(given[field.name])
    if given.keys() <= {"date", "paddock", "unit", "method", "mob"} and kind != "cuts":
        numbers = (field.label.lower() for field in FIELDS[kind] if field.type == "number")
        wanted = "nitrogen, or a product's rate" if kind == "fertiliser" else " or ".join(numbers)
        raise InputError(f"Give a figure for {wanted}.")
    paddock = given.get("paddock")
    paddocks = paddock if isinstance(paddock, list | tuple) else [paddock]
    rows = [
        [_cell(name, each if name == "paddock" else value) for name, value in given.items()]
        for each in paddocks
    ]
    return Sheet(FRAME, "", [list(given), *rows])


def _cell(name: str, value: Any) -> Cell:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return value
    text, most = tidy(value), MAX_NOTE_LENGTH if name == "note" else MAX_NAME_LENGTH
    if len(text) > most:
        raise InputError(f"The {name} has {len(text)} characters. Use {most} or fewer.")
    return text
