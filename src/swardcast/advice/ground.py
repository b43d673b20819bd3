"""The paddocks through the days of a plan, and what the manager has ruled for each day.

Days count from today, 0, and paddocks are rows in order of name. Covers are kg DM/ha to ground.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple

import numpy as np

from swardcast.advice.seasons import stages
from swardcast.advice.view import View
from swardcast.farm.decisions import last_day
from swardcast.farm.records import Closure, Mob, Pin
from swardcast.twin.members import Array

LEAST_CROP = 500.0  # default: no mower goes out for less [kg DM/ha]
SAVED_DAYS = 21  # a pinned paddock is rested this long beforehand
NOT_OUT = "is not followed: they are not at pasture."


class Fixed(NamedTuple):
    """A paddock that a mob is in by a pin or a record, from day `first` to day `last`."""

    row: int
    first: int
    last: int
    source: Literal["pinned", "recorded"]


class Mowing(NamedTuple):
    """A cut, and who decided on it."""

    day: int
    row: int
    source: Literal["plan", "pinned", "shut"]


class Ground:
    """The state that a plan works on. `cover` moves on as the plan's days are laid out.

    `growth[day]` is the farm's growth from that day to the next. `shut` paddocks are out of the
    rotation. Stock are also kept off `held` ones, which wait for the mower, and `wanted` ones,
    which a pin or a record gives to a mob on that day or soon after. `mobs[day]` has the largest
    first, and `grazing[day]` those of them that are at pasture.
    """

    def __init__(self, view: View, growth: Array) -> None:
        self.view, self.growth, self.settings = view, growth, view.inputs.settings
        self.rows = {paddock.id: row for row, paddock in enumerate(view.paddocks)}
        self.area_ha = np.array([paddock.area_ha for paddock in view.paddocks])
        self.cover = view.estimate.cover.astype(float)
        self.residual = self.settings.residual_to_ground
        # A paddock that may have been grazed with no record waits behind those that were not.
        self.doubt = view.estimate.grazed_chance * np.maximum(self.cover - self.residual, 0)
        cut_to = self.settings.feed.cutting_residual
        offset = self.settings.cover.basis_offset
        self.cutting_residual = self.residual if cut_to is None else cut_to + offset

        self.days = len(growth) + 1
        self.mobs = [
            sorted((mob for mob in mobs if mob.head), key=lambda mob: -mob.head * mob.intake_kg)
            for mobs in view.mobs_ahead(map(self.date, range(self.days)))
        ]
        self.grazing = [[m for m in mobs if m.intake_kg and not m.housed] for mobs in self.mobs]
        shape = (self.days, len(self.rows))
        self.shut, self.held, self.no_bale, self.wanted = np.zeros((4, *shape), bool)
        self.mowings: list[Mowing] = []
        self.pinned_rotation: dict[int, float] = {}
        self.pinned_supplement: dict[tuple[str, int], float] = {}
        self.fixed: dict[tuple[str, int], list[Fixed]] = {}
        self.notes: list[str] = []
        self._read_closures()
        self._read_grazings()
        for pin in view.pins:
            self._read_pin(pin)
        for (_, day), places in self.fixed.items():
            self.wanted[max(day - SAVED_DAYS, 0) : day + 1, [place.row for place in places]] = True
        seasons = self.settings.seasons
        autumn = next(each for each in stages(seasons, self.date(0)) if each.season == "autumn")
        first, end = ((day - self.date(0)).days for day in (autumn.start, autumn.end))
        self._closing = range(first, end) if seasons.planner == "area" else range(0)
        self.closed, self.occupied = np.zeros((2, len(self.rows)), bool)
        if 0 in self._closing:
            grazed = {each.paddock_id for each in view.grazings if each.date_out >= autumn.start}
            self.closed[:] = [key in grazed for key in self.rows]

    def date(self, day: int) -> date:
        """Return the date of one of the plan's days."""
        return self.view.inputs.on + timedelta(day)

    def in_rotation(self, day: int) -> np.ndarray:
        """Return the paddocks that a day's averages are for: the open ones, or all if none is."""
        return ~self.shut[day] | self.shut[day].all()

    def grazeable(self, day: int) -> np.ndarray:
        """Return the paddocks that the plan may send a mob to."""
        barred = self.shut[day] | self.held[day] | self.wanted[day]
        return ~(barred | self.closed) if day in self._closing else ~barred

    def enter(self, day: int, row: int) -> None:
        """Note a grazing. Under the autumn area planner it is the paddock's last of the year."""
        self.occupied[row], self.doubt[row] = True, 0
        self.closed[row] |= day in self._closing

    def mow(self, mowing: Mowing) -> None:
        """Plan a cut, and keep stock off the paddock until then."""
        self.mowings.append(mowing)
        self.held[: mowing.day + 1, mowing.row] = True

    def supplement_kg(self, mob: Mob, day: int) -> float:
        """Return what a mob is fed per head by its pin, or else by its record."""
        return min(self.pinned_supplement.get((mob.mob, day), mob.supplement_kg), mob.intake_kg)

    def _at_pasture(self, mob: str, days: range) -> list[Mob]:
        return [each for day in days for each in self.grazing[day] if each.mob == mob]

    def _days(self, span: Closure | Pin) -> range:
        first, last = ((day - self.date(0)).days for day in (span.date_from, last_day(span)))
        return range(max(first, 0), min(last + 1, self.days))

    def _read_closures(self) -> None:
        spans = [span for span in self.view.inputs.shut if span.paddock_id in self.rows]
        for span in spans:
            days, row = self._days(span), self.rows[span.paddock_id]
            self.shut[days, row] = True
            self.no_bale[days, row] |= span.reason != "silage"
        for span in spans:
            days, row = self._days(span), self.rows[span.paddock_id]
            if span.reason == "silage" and days and span.date_to == self.date(days[-1]):
                heavy = self.cover[row] + self.growth[: days[-1]].sum() - self.cutting_residual
                if heavy >= LEAST_CROP and not self.no_bale[days[-1], row]:
                    self.mowings.append(Mowing(days[-1], row, "shut"))

    def _read_grazings(self) -> None:
        """Start from where the mobs are. A grazing that names no mob is the largest other's."""
        on = self.date(0)
        going_on = [g for g in self.view.inputs.grazings if g.date_out >= on]
        going_on = [g for g in going_on if g.paddock_id in self.rows]
        named = {grazing.mob for grazing in going_on}
        others = [mob.mob for mob in self.grazing[0] if mob.mob not in named]
        unnamed: Iterator[str] = iter(others * len(going_on))
        for grazing in going_on:
            mob, row = grazing.mob or next(unnamed, ""), self.rows[grazing.paddock_id]
            first, last = (grazing.date - on).days, (grazing.date_out - on).days
            self._fix(mob, range(min(last + 1, self.days)), Fixed(row, first, last, "recorded"))

    def _read_pin(self, pin: Pin) -> None:
        days, row = self._days(pin), self.rows.get(pin.paddock_id)
        if pin.kind == "rotation":
            self.pinned_rotation |= dict.fromkeys(days, pin.value or 0)
        elif pin.kind == "supplement":
            self._read_supplement_pin(pin, days)
        elif not days:
            return
        elif row is None:
            name = self.view.inputs.book.describe(pin.paddock_id, pin.date).name
            self.notes.append(f"A pin on paddock {name} is not followed: it is no longer in use.")
        elif pin.kind == "graze":
            self._read_graze_pin(pin, days, row)
        else:
            self._read_bale_pin(pin, days, row)

    def _read_supplement_pin(self, pin: Pin, days: range) -> None:
        kg, records = pin.value or 0, self._at_pasture(pin.mob, days)
        self.pinned_supplement |= {(pin.mob, day): kg for day in days}
        if days and not records:
            self.notes.append(f"The supplement for {pin.mob} {NOT_OUT}")
        if less := next((mob.date for mob in records if mob.intake_kg < kg), None):
            when = f"{less.day} {less:%b}"
            self.notes.append(f"From {when}, the pinned supplement is all that {pin.mob} eat.")

    def _read_graze_pin(self, pin: Pin, days: range, row: int) -> None:
        if not self._at_pasture(pin.mob, days):
            self.notes.append(f"The pin for {pin.mob} {NOT_OUT}")
            return
        # Today's record says what has happened, whatever was pinned.
        days = days[1:] if 0 in days and self.fixed.get((pin.mob, 0)) else days
        for day in days:
            self.fixed.pop((pin.mob, day), None)
        first, last = ((day - self.date(0)).days for day in (pin.date_from, last_day(pin)))
        self._fix(pin.mob, days, Fixed(row, first, last, "pinned"))

    def _read_bale_pin(self, pin: Pin, days: range, row: int) -> None:
        overruled = range(self.days) if pin.value else days
        self.mowings = [m for m in self.mowings if m.row != row or m.day not in overruled]
        if not pin.value:
            self.no_bale[days, row] = True
        elif pin.date_to != self.date(days[-1]):
            self.held[:, row] = True
        elif self.no_bale[days[-1], row]:
            name = self.view.paddocks[row].name
            self.notes.append(f"Paddock {name} is pinned for baling, but is shut on that day.")
        else:
            self.mow(Mowing(days[-1], row, "pinned"))

    def _fix(self, mob: str, days: range, place: Fixed) -> None:
        if self.shut[days, place.row].any():
            name = self.view.paddocks[place.row].name
            how = "recorded in" if place.source == "recorded" else "pinned to"
            self.notes.append(
                f"{mob or 'Stock'}: {how} paddock {name} while it is shut. "
                "The plan keeps them out of it on those days."
            )
        for day in days:
            if not self.shut[day, place.row]:
                self.fixed.setdefault((mob, day), []).append(place)
