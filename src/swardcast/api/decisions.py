"""Shutting paddocks and overriding the plan.

Each call is one change, which `undo` takes back. It is dated `on`, the day it is made (default:
today), and covers `start` (default: that day) to `end`, both included.
"""

from datetime import date, timedelta
from typing import Any

from swardcast.advice.decisions import standing
from swardcast.advice.feed import mob_named, mobs_on
from swardcast.advice.plan_results import Decisions
from swardcast.api.outcome import Outcome
from swardcast.errors import InputError
from swardcast.farm.days import Day, as_day
from swardcast.farm.decisions import (
    DAY,
    REASONS,
    Decision,
    closures_in_force,
    last_day,
    matter,
    overlaid,
    pins_in_force,
)
from swardcast.farm.entries import tidy
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.records import Closure, Cut, Mob, Pin
from swardcast.farm.store import Change, Snapshot
from swardcast.farm.units import KG_PER_LB

NO_BALE_DAYS = 28
ROTATION_DAYS = (5, 200)
# What each kind of pin needs, and what else it takes.
PIN_OPTIONS = {
    "graze": ({"paddock"}, {"mob"}),
    "bale": ({"paddock"}, set()),
    "no_bale": ({"paddock"}, set()),
    "rotation": ({"value"}, set()),
    "supplement": ({"value"}, {"mob"}),
}


def decisions(folder: FarmFolder, on: date) -> Decisions:
    """Return the shut paddocks and the pins that are in force or still to come."""
    with folder.store.snapshot() as stored:
        return standing(_closures(stored, on), _pins(stored, on), PaddockBook.read(stored), on)


def shut(
    folder: FarmFolder,
    paddock: str,
    reason: str,
    start: Day | None = None,
    end: Day | None = None,
    on: Day | None = None,
) -> Outcome:
    """Shut a paddock for silage, crop, resowing, wet (ground) or withholding.

    With no `end` it is shut until it is reopened, or for silage until it is cut. A withholding
    period needs its `end`. Silage with an `end` is planned to be cut on that day.
    """
    day, reason = folder.day(on), _reason(reason)
    first, last = _span(day, start, end)
    if reason == "withholding" and last is None:
        raise InputError("A withholding period needs its last day. Give it as the end, with --to.")
    with folder.store.change(f"shutting of {tidy(paddock)} for {reason}") as change:
        closure = Closure(day, _paddock_id(change, paddock, day), reason, first, last)
        outcome = _decide(change, "closures", [closure])
        outcome.notes.extend(
            f"{pin.mob} is pinned to that paddock from {pin.date_from}. The closure comes first."
            for pin in _pins(change, day)
            if pin.kind == "graze" and _clash(pin, closure)
        )
    return outcome


def reopen(
    folder: FarmFolder,
    paddock: str,
    start: Day | None = None,
    reason: str | None = None,
    on: Day | None = None,
) -> Outcome:
    """Open a paddock from `start`. A withholding period ends only if `reason` names it."""
    day, name = folder.day(on), tidy(paddock)
    first = _span(day, start, None)[0]
    wanted = {_reason(reason)} if reason else set(REASONS) - {"withholding"}
    with folder.store.change(f"reopening of {name}") as change:
        key = _paddock_id(change, paddock, day)
        spans = [s for s in _closures(change, day) if s.paddock_id == key and last_day(s) >= first]
        held = [
            f"Paddock {name} is in a withholding period until {span.date_to}. To end that early, "
            "reopen it with the reason withholding."
            for span in spans
            if span.reason == "withholding" and span.reason not in wanted
        ]
        if not (reasons := sorted(wanted & {span.reason for span in spans})):
            why = f" for {reason}" if reason else ""
            raise InputError(held[-1] if held else f"Paddock {name} is not shut{why} from {first}.")
        rows = [Closure(day, key, each, first, None, shut=False) for each in reasons]
        outcome = _decide(change, "closures", rows)
    outcome.notes.extend(held)
    return outcome


def pin(
    folder: FarmFolder,
    kind: str,
    *,
    mob: str | None = None,
    paddock: str | None = None,
    value: float | None = None,
    start: Day | None = None,
    end: Day | None = None,
    on: Day | None = None,
) -> Outcome:
    """Override the plan. `mob` may be left out on a farm with one, and for every mob's supplement.

    - graze: `mob` is in `paddock` from `start` to `end` (default: that one day).
    - bale: `paddock` is cut on `start` (or `end`), and kept from stock until then.
    - no_bale: the plan does not cut `paddock`, until `end` (default: for 28 days).
    - rotation: the rotation is `value` days, until `end` (default: until it is cleared).
    - supplement: `mob` eats `value` kg DM per head and day, for as long.
    """
    day, kind = folder.day(on), _kind(kind)
    needs, takes = PIN_OPTIONS[kind]
    for name, given in {"mob": mob, "paddock": paddock, "value": value}.items():
        if given is None and name in needs:
            raise InputError(f"A {kind} pin needs a {name}. Give one with --{name}.")
        if given is not None and name not in needs | takes:
            raise InputError(f"--{name} does not apply to a {kind} pin. Leave it out.")
    first, last = _span(day, start, end)
    with folder.store.change(f"{kind} pin") as change:
        key = "" if paddock is None else _paddock_id(change, paddock, day)
        mobs = [each for each in mobs_on(change.read(Mob), first) if each.head]
        if kind == "graze" or (kind == "supplement" and (mob is not None or not mobs)):
            mobs = [mob_named(mobs, mob)]
        row = Pin(day, kind, "", key, first, last, 1.0)
        if kind == "graze":
            rows = [row._replace(mob=mobs[0].mob, date_to=last or first)]
        elif kind == "bale":
            cut_on = last or first
            rows = [row._replace(date_from=day, date_to=cut_on)]
            rows.append(Pin(day, kind, "", key, cut_on + DAY))  # an earlier pin's day is off
        elif kind == "no_bale":
            last = last or first + timedelta(NO_BALE_DAYS - 1)
            rows = [Pin(day, "bale", "", key, first), Pin(day, "bale", "", key, first, last, 0.0)]
        elif kind == "rotation":
            rows = [row._replace(value=checked(value, "A rotation", *ROTATION_DAYS, "days"))]
        else:
            imperial = folder.settings.units == "imperial"
            fed = {each.mob: supplement_for(each, value, imperial=imperial) for each in mobs}
            rows = [row._replace(mob=name, value=kg) for name, kg in fed.items()]
        if kind in ("graze", "bale"):
            _refuse_if_shut(change, rows[0], tidy(paddock))
        return _decide(change, "pins", rows)


def unpin(
    folder: FarmFolder,
    kind: str,
    *,
    mob: str | None = None,
    paddock: str | None = None,
    start: Day | None = None,
    end: Day | None = None,
    on: Day | None = None,
) -> Outcome:
    """Clear the pins of a kind from `start` to `end`: all, or those of a `mob` or `paddock`."""
    day, kind = folder.day(on), _kind(kind).removeprefix("no_")
    first, last = _span(day, start, end)
    with folder.store.change(f"clearing of a {kind} pin") as change:
        key = None if paddock is None else _paddock_id(change, paddock, day)
        rows = []
        for row in _pins(change, day):
            chosen = key in (None, row.paddock_id) and tidy(mob or row.mob).casefold() == (
                row.mob.casefold()
            )
            since, until = max(first, row.date_from), min(last or date.max, last_day(row))
            if row.kind == kind and chosen and since <= until:
                # Shortening a pin to bale would move the cut, so it goes whole.
                whole = kind == "bale" and row.value
                since, until = (day, last_day(row)) if whole else (since, until)
                end_day = None if until == date.max else until
                rows.append(Pin(day, kind, row.mob, row.paddock_id, since, end_day))
        if not rows:
            raise InputError(
                f"There is no such {kind} pin from {first}. `swardcast pins` lists them."
            )
        return _decide(change, "pins", rows)


def checked(value: Any, what: str, low: float, high: float, unit: str) -> float:
    """Return a number that lies within limits."""
    try:
        if low <= float(value) <= high:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{what} cannot be {value}. Give {low:g} to {high:g} {unit}.")


def supplement_for(mob: Mob, value: Any, *, imperial: bool) -> float:
    """Return a supplement that a mob can eat. [kg DM per head and day]"""
    if imperial and isinstance(value, int | float) and not 0 <= value <= mob.intake_kg:
        raise InputError(
            f"The supplement of {mob.mob} cannot be {value / KG_PER_LB:.1f} lb. "
            f"Give 0 to {mob.intake_kg / KG_PER_LB:.1f} lb DM per head."
        )
    return checked(value, f"The supplement of {mob.mob}", 0, mob.intake_kg, "kg DM per head")


def _decide(change: Change, label: str, decided: list[Decision]) -> Outcome:
    """Store decisions of one day, in place of whatever that day's earlier ones say otherwise."""
    day = decided[0].date
    before = after = change.read(type(decided[0]), since=day, until=day)
    for row in decided:
        same = [each for each in after if matter(each) == matter(row)]
        after = [each for each in after if each not in same] + overlaid(same, row)
    gone = set(before) - set(after)
    change.remove(gone)
    fresh = change.put(after, replace=False).added > 0
    return Outcome(label, int(fresh and not gone), int(bool(gone)), int(not fresh and not gone))


def _closures(stored: Snapshot, on: date) -> list[Closure]:
    cuts = stored.read(Cut, until=on)
    return closures_in_force(stored.read(Closure, until=on), cuts, PaddockBook.read(stored))


def _pins(stored: Snapshot, on: date) -> list[Pin]:
    return pins_in_force(stored.read(Pin, until=on), stored.read(Cut, until=on))


def _clash(pin: Pin, closure: Closure) -> bool:
    since = last_day(pin) if pin.kind == "bale" else pin.date_from
    overlap = max(since, closure.date_from) <= min(last_day(pin), last_day(closure))
    return overlap and pin.paddock_id == closure.paddock_id


def _refuse_if_shut(stored: Snapshot, pin: Pin, name: str) -> None:
    for span in _closures(stored, pin.date):
        if _clash(pin, span) and (pin.kind, span.reason) != ("bale", "silage"):
            until = f"until {span.date_to}" if span.date_to else "with no end"
            raise InputError(
                f"Paddock {name} is shut ({span.reason}) from {span.date_from} {until}. "
                "Choose other days, or reopen it first."
            )


def _span(day: date, start: Day | None, end: Day | None) -> tuple[date, date | None]:
    first, last = as_day(start or day), as_day(end) if end else None
    if last and last < first:
        raise InputError(f"The end, {last}, is before the start, {first}. Correct the dates.")
    if last and last < day:
        raise InputError(f"The end, {last}, is past. To record an earlier decision, give --on.")
    return max(first, day), last


def _paddock_id(stored: Snapshot, name: str, day: date) -> str:
    return PaddockMatcher(PaddockBook.read(stored)).find(name, day)


def _reason(text: str) -> str:
    reason = tidy(text).casefold().removesuffix(" ground").removesuffix(" period")
    if reason not in REASONS:
        raise InputError(f"{text!r} is not a reason to shut. Choose from {', '.join(REASONS)}.")
    return reason


def _kind(text: str) -> str:
    kind = tidy(text).casefold().replace("-", "_")
    if kind not in PIN_OPTIONS:
        raise InputError(f"{text!r} cannot be pinned. Choose from {', '.join(PIN_OPTIONS)}.")
    return kind
