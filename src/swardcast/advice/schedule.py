"""Sending each mob round the paddocks, a day at a time. Covers are kg DM/ha to ground."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from swardcast.advice.allocation import break_area, days_in_paddock
from swardcast.advice.balance import WEEK, Balance, Week, is_decided_on, rounded_ration
from swardcast.advice.ground import Fixed, Ground
from swardcast.farm.records import Mob

# Defaults.
WORTH_GRAZING = 150.0  # above the residual [kg DM/ha]
RESIDUAL_SLACK = 150.0  # how far a residual may miss, so that mobs move morning or evening
LONG_STAY_DAYS = 7  # beyond it, growth during the stay is counted
LONGEST_STAY_DAYS = 21  # a small mob then moves on, whatever is left
CRUMB = 1e-6  # of a day


@dataclass
class Stay:
    """A mob in a paddock. `feed_kg` is what it is to take out, and `taken` is kg by day.

    `ration_kg` is a whole day's pasture as the stay starts, and `last_ration_kg` as it ends.
    """

    mob: Mob
    row: int
    source: Literal["plan", "pinned", "recorded"]
    first: int
    cover: float
    feed_kg: float
    fixed: Fixed | None = None
    ration_kg: float = 0.0
    last_ration_kg: float = 0.0
    days: float = 0.0
    cover_out: float = 0.0
    finished: bool = False
    grazed_out: bool = False
    taken: dict[int, float] = field(default_factory=dict)

    @property
    def left_kg(self) -> float:
        """What is still to be eaten."""
        return self.feed_kg - sum(self.taken.values())

    def break_ha(self, kg: float, area_ha: float) -> float:
        """Return the part of the paddock that holds `kg` of the stay's feed."""
        if self.fixed:
            return area_ha / (self.fixed.last - self.fixed.first + 1)
        feed_kg = sum(self.taken.values()) if self.grazed_out else self.feed_kg
        return min(break_area(kg, feed_kg / area_ha, residual=0) or area_ha, area_ha)


class Ration(NamedTuple):
    """What a mob eats on a day, per head. `why` is the cause of its supplement."""

    pasture_kg: float
    supplement_kg: float
    why: str


class Schedule:
    """The stays, rations and cuts of a plan's days. Making it moves `ground` through them."""

    def __init__(self, ground: Ground, days: int, *, long: bool) -> None:
        self.ground = ground
        self.stays: list[Stay] = []
        self._week = Week({}, "steady")
        self.rations: dict[tuple[str, int], Ration] = {}
        self.removed = np.zeros((days, len(ground.cover)))  # by stock [kg DM/ha]
        self.cut_covers: dict[tuple[int, int], float] = {}
        self._current: dict[str, list[Stay]] = defaultdict(list)
        for day in range(days):
            if ground.grazing[day] and is_decided_on(ground, day):
                # This week's baling waits for a surplus that `status` sees too.
                self._week = Balance(ground, day).decide(may_bale=long or day >= WEEK)
            self._mow(day)
            self._graze(day)
            ground.cover += ground.growth[day]

    def _mow(self, day: int) -> None:
        ground = self.ground
        for row in (each.row for each in ground.mowings if each.day == day):
            self.cut_covers[day, row] = float(ground.cover[row])
            ground.cover[row] = min(ground.cover[row], ground.cutting_residual)

    def _graze(self, day: int) -> None:
        ground, week = self.ground, self._week
        for name in self._current.keys() - {mob.mob for mob in ground.grazing[day]}:
            for stay in list(self._current[name]):
                self._leave(stay)
        fed, why = dict[Mob, float](), dict[Mob, str]()
        for mob in ground.grazing[day]:
            pinned = (mob.mob, day) in ground.pinned_supplement
            changed = not pinned and mob.mob in week.supplement_kg
            fed[mob] = week.supplement_kg[mob.mob] if changed else ground.supplement_kg(mob, day)
            why[mob] = "pinned" if pinned else week.why if changed else "steady"
        utilisation = ground.settings.feed.utilisation
        needs = {mob: mob.head * (mob.intake_kg - kg) / utilisation for mob, kg in fed.items()}
        for mob, need_kg in needs.items():
            share = self._feed(mob, day, need_kg, need_kg / (sum(needs.values()) or 1))
            pasture_kg = (mob.intake_kg - fed[mob]) * share
            topped_up = rounded_ration(mob.intake_kg - pasture_kg, mob)
            if share < 1 - CRUMB and why[mob] != "pinned" and topped_up > fed[mob]:
                fed[mob], why[mob] = topped_up, "no grass"
            if why[mob] != "pinned":
                pasture_kg = mob.intake_kg - fed[mob]
            self.rations[mob.mob, day] = Ration(pasture_kg, fed[mob], why[mob])

    def _feed(self, mob: Mob, day: int, need_kg: float, farm_share: float) -> float:
        """Give a mob its day's pasture, and return the share of it that was found."""
        ground, places = self.ground, self.ground.fixed.get((mob.mob, day), [])
        for was in list(self._current[mob.mob]):
            barred = ground.shut[day, was.row] or ground.held[day, was.row]
            if was.fixed not in places if was.fixed else barred or places:
                self._leave(was)
        if need_kg <= 0:
            return 1.0
        fed = 0.0
        for number, place in enumerate(places):
            fed += self._feed_fixed(mob, day, place, need_kg, (1 - fed) / (len(places) - number))
        if not all(place.source == "recorded" and place.last == day for place in places):
            return fed
        while fed < 1 - CRUMB:
            stay = next((each for each in self._current[mob.mob] if not each.fixed), None)
            stay = stay or self._enter(mob, day, need_kg, farm_share)
            if stay is None:
                break
            lasts = self._to_half_day(stay, fed, need_kg)
            part = min(lasts, 1 - fed)
            self._take(stay, day, part, need_kg)
            fed += part
            if lasts - part < CRUMB:
                stay.grazed_out = True
                self._leave(stay)
        return fed

    def _feed_fixed(self, mob: Mob, day: int, place: Fixed, need_kg: float, most: float) -> float:
        """Feed up to `most` of a day where a pin or record has the mob, making the grass last."""
        ground, row = self.ground, place.row
        stay = next((each for each in self._current[mob.mob] if each.fixed == place), None)
        stay = stay or self._begin(Stay(mob, row, place.source, day, ground.cover[row], 0, place))
        if place.source == "recorded" and day == 0:
            self._take(stay, day, most, need_kg, counted=True)
            return most
        # A recorded stay's last day may be finished in the next paddock.
        days_left = max(place.last - day + (place.source == "pinned"), 1)
        grass = ground.cover[row] - ground.residual + RESIDUAL_SLACK
        grass += ground.growth[day] * (days_left - 1)
        part = min(max(grass, 0) * ground.area_ha[row] / days_left / need_kg, most)
        self._take(stay, day, part, need_kg)
        return part

    def _enter(self, mob: Mob, day: int, need_kg: float, farm_share: float) -> Stay | None:
        """Open the paddock with the highest cover, if any is worth grazing."""
        ground = self.ground
        # Only where there are too few paddocks to rotate do mobs share one, or nibble regrowth.
        crowded = (~ground.shut[day]).sum() <= len(ground.grazing[day])
        least = ground.residual + (1 if crowded else WORTH_GRAZING)
        usable = ground.grazeable(day) & (ground.cover >= least)
        free = usable & ~ground.occupied & (self.removed[day] == 0)
        choice = free if free.any() or not crowded else usable
        if not choice.any():
            return None
        row = int(np.where(choice, ground.cover - ground.doubt, -np.inf).argmax())
        cover, area_ha, residual = float(ground.cover[row]), ground.area_ha[row], ground.residual
        days = days_in_paddock(area_ha, cover, need_kg, residual=residual)
        if days > LONG_STAY_DAYS:
            growth = float(ground.growth[day : day + LONG_STAY_DAYS].mean())
            days = days_in_paddock(area_ha, cover, need_kg, residual=residual, growth=growth)
        if rotation_days := ground.pinned_rotation.get(day):
            open_ha = ground.area_ha[ground.in_rotation(day)].sum()
            days = min(days, rotation_days * area_ha / open_ha / farm_share)
        feed_kg = min(days, LONGEST_STAY_DAYS) * need_kg
        return self._begin(Stay(mob, row, "plan", day, cover, feed_kg))

    def _to_half_day(self, stay: Stay, fed: float, need_kg: float) -> float:
        """Return the days that a stay still lasts, ending on a half-day if the grass allows."""
        ground, area_ha = self.ground, self.ground.area_ha[stay.row]
        # A long stay counted on growth that may not have come.
        grass_kg = (ground.cover[stay.row] - ground.residual) * area_ha
        left_kg = min(stay.left_kg, grass_kg) if grass_kg < need_kg else stay.left_kg
        lasts = max(left_kg / need_kg, 0)
        rounded = round((fed + lasts) * 2) / 2 - fed
        missed_by = abs(rounded - lasts) * need_kg / area_ha
        return rounded if missed_by <= RESIDUAL_SLACK and (rounded > CRUMB or stay.taken) else lasts

    def _begin(self, stay: Stay) -> Stay:
        self.stays.append(stay)
        self._current[stay.mob.mob].append(stay)
        self.ground.enter(stay.first, stay.row)
        return stay

    def _take(
        self, stay: Stay, day: int, part: float, need_kg: float, *, counted: bool = False
    ) -> None:
        """Eat `part` of a day's pasture. What is `counted` has already left the twin's cover."""
        ground = self.ground
        if part > CRUMB or stay.fixed:
            stay.taken[day], stay.ration_kg = part * need_kg, stay.ration_kg or need_kg
            stay.days, stay.last_ration_kg = stay.days + part, need_kg
            removed = 0 if counted else part * need_kg / ground.area_ha[stay.row]
            self.removed[day, stay.row] += removed
            ground.cover[stay.row] -= removed
            stay.cover_out = float(ground.cover[stay.row])

    def _leave(self, stay: Stay) -> None:
        stay.finished = True
        self._current[stay.mob.mob].remove(stay)
        rows = (each.row for stays in self._current.values() for each in stays)
        self.ground.occupied[stay.row] = stay.row in rows
