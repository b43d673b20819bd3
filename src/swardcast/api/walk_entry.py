"""A walk typed on a phone: what its form needs, and storing each entry once.

A phone names each entry and counts its versions. It sends an entry until it hears back, and the
farm keeps a receipt, so a repeat or an overtaken version changes nothing.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from swardcast.api.entries import Saved, in_a_form
from swardcast.api.record_fields import reading_text, records_of_day, reference
from swardcast.errors import InputError
from swardcast.farm.clock import farm_zone
from swardcast.farm.days import as_day
from swardcast.farm.entries import tidy
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook, PaddockOnDay
from swardcast.farm.records import Cut, Grazing, Reading, Receipt, WalkStop
from swardcast.farm.settings import BASIS_OFFSETS
from swardcast.farm.sheets.bases import IN_WORDS
from swardcast.farm.store import Change, Snapshot
from swardcast.walks import checks
from swardcast.walks.equations import farm_equation
from swardcast.walks.instruments import counted_clicks
from swardcast.walks.observations import CLICKS_PER_UNIT, KG_HA_PER_UNIT, ground_cover
from swardcast.walks.sheet import is_typed

if TYPE_CHECKING:
    from swardcast.farm.settings import Settings

MAX_ENTRIES = 10_000
# The form can reopen the walks of this many days, and shows a last value from this far back.
OPEN_DAYS, LAST_VALUE_DAYS = 14, 120

_Number = Annotated[float, Field(allow_inf_nan=False, ge=-1e9, le=1e9)]
_Short = Annotated[str, Field(min_length=1, max_length=64)]


class WalkEntry(BaseModel):
    """One paddock's reading, as `value` or as a counter's counts. With neither, it is cleared.

    `replaces` holds the references of the stored readings that the person typed over.
    """

    model_config = ConfigDict(extra="forbid")

    id: _Short
    version: int = Field(default=1, ge=0, lt=2**53)
    date: dt.date
    paddock_id: _Short
    value: _Number | None = None
    opening: _Number | None = None
    closing: _Number | None = None
    drops: _Number | None = None
    unit: Literal["cover", "lb_ac", "clicks", "height_cm", "height_in"] = "cover"
    method: Literal["plate", "eye"] = "plate"
    basis: Literal["ground", "above_4cm", "above_5cm"] | None = None
    replaces: list[_Short] = Field(default=[], max_length=100)


class EntryResult(NamedTuple):
    """What became of an entry: "stored", "repeat" (it had arrived before) or "refused"."""

    id: str
    state: Literal["stored", "repeat", "refused"]
    problem: str = ""


def walk_form(folder: FarmFolder) -> dict[str, Any]:
    """Return all that a form needs to take a walk away from the farm, without running the twin.

    `units` turn a number into cover to ground as slope x number + intercept. [kg DM/ha]
    """
    settings, today = folder.settings, folder.day(None)
    since = today - dt.timedelta(LAST_VALUE_DAYS)
    with folder.store.snapshot() as stored:
        revision = stored.revision
        paddocks = _in_order(stored, PaddockBook.read(stored), today)
        readings = stored.read(Reading, since=since, until=today)
        removals = [(row.date, row.paddock_id, "cut") for row in stored.read(Cut, since=since)]
        removals += [
            (min(row.date_out, today), row.paddock_id, "grazed")
            for row in stored.read(Grazing, since=since, until=today)
        ]
    removed = {key: (what, day) for day, key, what in sorted(removals) if day <= today}
    by_day: dict[str, dict[dt.date, list[Reading]]] = defaultdict(lambda: defaultdict(list))
    for reading in readings:
        by_day[reading.paddock_id][reading.date].append(reading)
    first = today - dt.timedelta(OPEN_DAYS)
    rows = []
    for paddock in paddocks:
        days = by_day[paddock.id]
        shown = [day for day in days if day < first][-1:] + [day for day in days if day >= first]
        what, when = removed.get(paddock.id, ("", None))
        rows.append(
            {
                "id": paddock.id,
                "name": paddock.name,
                "days": [_day(days[day], settings) for day in shown],
                "removal": when and {"what": what, "date": str(when)},
            }
        )
    latest = next(filter(is_typed, reversed(readings)), None)
    return {
        "revision": revision,
        "made_at": dt.datetime.now(dt.UTC).timestamp(),
        "today": str(today),
        "open_days": OPEN_DAYS,
        "time_zone": farm_zone(settings).key,
        "imperial": settings.units == "imperial",
        "basis": settings.cover.basis,
        "basis_words": IN_WORDS[settings.cover.basis],
        "units": _lines(settings, today),
        "limits": [checks.LOWEST, checks.LOW, checks.HIGH, checks.HIGHEST],
        "last_used": latest and {"unit": latest.unit, "method": latest.method},
        "paddocks": rows,
    }


def save_walk(folder: FarmFolder, entries: Sequence[Mapping[str, Any]]) -> list[EntryResult]:
    """Store the entries (see `WalkEntry`) as one change. A refused one leaves the rest alone.

    An entry takes the place of its own earlier versions and of what it names in `replaces`.
    Anyone else's reading of that paddock and day stands beside it.
    """
    if len(entries) > MAX_ENTRIES:
        raise InputError(f"Send at most {MAX_ENTRIES:,} entries at a time, not {len(entries):,}.")
    settings, today = folder.settings, folder.day(None)
    results = []
    with folder.store.change("walk") as change:
        book, draft = PaddockBook.read(change), _Draft(change)
        for sent in entries:
            try:
                entry = _parsed(sent)
                receipt = change.receipt(entry.id)
                if receipt and receipt.version >= entry.version:
                    results.append(EntryResult(entry.id, "repeat"))
                    continue
                reading = _reading(entry, book, settings, today)
            except InputError as error:
                name = tidy(sent.get("id", "")) if isinstance(sent, Mapping) else ""
                results.append(EntryResult(name, "refused", in_a_form(str(error), {})))
                continue
            draft.drop([*entry.replaces, *([receipt.record] if receipt else [])])
            ref = draft.add(reading) if reading else ""
            change.receipts[entry.id] = Receipt(entry.id, entry.version, ref)
            results.append(EntryResult(entry.id, "stored"))
        draft.store()
    return results


def walking_order(folder: FarmFolder) -> list[PaddockOnDay]:
    """Return today's paddocks in the order in which they are walked."""
    with folder.store.snapshot() as stored:
        return _in_order(stored, PaddockBook.read(stored), folder.day(None))


def set_walking_order(folder: FarmFolder, names: Sequence[str]) -> Saved:
    """Put these paddocks first, in this order. The others follow as they did."""
    today = folder.day(None)
    with folder.store.change("new walking order") as change:
        book = PaddockBook.read(change)
        matcher, now = PaddockMatcher(book), [each.id for each in _in_order(change, book, today)]
        try:
            order = dict.fromkeys([*(matcher.find(name, today) for name in names), *now])
        except InputError as error:
            raise InputError(in_a_form(str(error), {})) from None
        stops = [WalkStop(key, place) for place, key in enumerate(order)]
        return Saved.of("walking order", change, change.put(stops if list(order) != now else []))


class _Draft:
    """The readings of the days that a save touches, each day read once."""

    def __init__(self, change: Change) -> None:
        self._change = change
        self._days: set[str] = set()
        self._stored: dict[str, Reading] = {}
        self._wanted: dict[str, Reading] = {}

    def add(self, reading: Reading) -> str:
        ref = reference(reading)
        self._load(ref)
        self._wanted[ref] = reading
        return ref

    def drop(self, refs: Sequence[str]) -> None:
        for ref in refs:
            self._load(ref)
            self._wanted.pop(ref, None)

    def store(self) -> None:
        gone = [row for ref, row in self._stored.items() if ref not in self._wanted]
        new = [row for ref, row in self._wanted.items() if ref not in self._stored]
        self._change.remove(gone)
        self._change.put(new, replace=False)
        days = sorted({str(row.date) for row in (*gone, *new)})
        count = len({row.paddock_id for row in (*gone, *new)})
        self._change.label = f"walk of {count} paddock{'s' * (count > 1)} on {', '.join(days)}"

    def _load(self, ref: str) -> None:
        if ref[:10] in self._days:
            return
        self._days.add(ref[:10])
        rows = {reference(row): row for row in records_of_day(self._change, Reading, ref)}
        self._stored |= rows
        self._wanted |= rows


def _parsed(sent: Any) -> WalkEntry:
    try:
        return WalkEntry.model_validate(sent)
    except ValidationError as error:
        first = error.errors()[0]
        where = tidy(".".join(map(str, first["loc"])))[:40] or "form"
        raise InputError(f"The entry's {where} is wrong: {first['msg']}.") from None


def _reading(
    entry: WalkEntry, book: PaddockBook, settings: "Settings", today: dt.date
) -> Reading | None:
    value, unit, note = entry.value, entry.unit, ""
    if entry.closing is not None:
        value, unit = counted_clicks(entry.opening, entry.closing, entry.drops), "clicks"
        note = f"counter {entry.opening:.10g} to {entry.closing:.10g}, {entry.drops:g} drops"
    if value is None:
        return None
    if as_day(entry.date) > today:
        raise InputError(f"{entry.date} is still to come. Check the phone's date.")
    if entry.paddock_id not in book.paddocks:
        raise InputError("The farm no longer has this paddock.")
    if not book.paddocks[entry.paddock_id].in_use(entry.date):
        raise InputError(f"The paddock is not in use on {entry.date}.")
    basis, offset = settings.cover.basis, settings.cover.basis_offset
    equation: tuple[float | None, float | None] = None, None
    if unit in CLICKS_PER_UNIT:
        equation = farm_equation(settings, entry.date)
    elif entry.basis not in (None, basis):
        # The form was typed in before the farm changed its basis.
        basis, offset = entry.basis, BASIS_OFFSETS[entry.basis]
    reading = Reading(
        entry.date, entry.paddock_id, value, unit, entry.method, *equation, basis, offset, note
    )
    if not value and (basis == "ground" or unit in CLICKS_PER_UNIT):
        raise InputError("Zero is not a reading. Leave it empty to skip the paddock.")
    if fault := checks.fault(reading, settings):
        raise InputError(fault)
    return reading


def _in_order(stored: Snapshot, book: PaddockBook, day: dt.date) -> list[PaddockOnDay]:
    places = dict(stored.read(WalkStop))
    end = max(places.values(), default=0) + 1

    def place(key: str) -> int:
        # The parts of a split paddock are walked where it was.
        if key in places:
            return places[key]
        return min(map(place, book.paddocks[key].parents.split()), default=end)

    return sorted(book.on(day), key=lambda paddock: place(paddock.id))


def _day(readings: list[Reading], settings: "Settings") -> dict[str, Any]:
    """Return one paddock's readings of a day. A meter's own are not for typing over."""
    covers = [ground_cover(each, settings) for each in readings]
    return {
        "date": str(readings[0].date),
        "cover": round(sum(covers) / len(covers), 1),
        "count": len(readings),
        "typed": [
            {
                "ref": reference(each),
                "value": each.value,
                "unit": each.unit,
                "method": each.method,
                "basis": each.basis,
                "note": each.note,
                "text": reading_text(each),
            }
            for each in filter(is_typed, readings)
        ],
    }


def _lines(settings: "Settings", day: dt.date) -> dict[str, tuple[float, float]]:
    equation, offset = farm_equation(settings, day), settings.cover.basis_offset
    return {unit: (scale, offset) for unit, scale in KG_HA_PER_UNIT.items()} | {
        unit: (equation.slope * clicks, equation.intercept + offset)
        for unit, clicks in CLICKS_PER_UNIT.items()
    }
