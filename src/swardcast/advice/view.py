"""The twin on one day, with what every piece of advice needs beside it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from math import hypot
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from swardcast.advice.feed import demand_on, first_stocked, mobs_on, pasture_intake
from swardcast.advice.results import NO_VERDICT_DAYS, Standing, heading_of
from swardcast.advice.seasons import Targets, targets_on
from swardcast.errors import InputError
from swardcast.farm.decisions import last_day, matter, shut_on
from swardcast.farm.entries import listed
from swardcast.farm.paddocks import PaddockOnDay
from swardcast.farm.records import BudgetPeriod, Grazing, Mob, Observation, Pin, Strip
from swardcast.sensing.history import SET_ASIDE, UNCALIBRATED
from swardcast.twin.ensemble import VERDICTS, Ensemble
from swardcast.twin.estimate import Estimate
from swardcast.twin.inputs import Inputs
from swardcast.twin.members import Array
from swardcast.twin.run import draws_for
from swardcast.twin.what_if import growth_ahead

ROUND_DAYS = 14  # a sensor may take this long to get round the farm


class Sensed(NamedTuple):
    """The covers that images, photos or flights gave, and a call for the twin without them."""

    covers: Sequence[Observation]
    without: Callable[[], "View"]

    @property
    def latest(self) -> list[Observation]:
        """The covers of its last day."""
        last = max((each.date for each in self.covers), default=None)
        return [each for each in self.covers if each.date == last]

    @property
    def last_round(self) -> set[str]:
        """The ids of the paddocks that it saw in the fortnight to that day."""
        last = self.latest[0].date
        return {each.paddock_id for each in self.covers if (last - each.date).days < ROUND_DAYS}

    @property
    def standing(self) -> Standing:
        """What the walks had shown of it by that day."""
        labels = {each.calibration for each in self.latest}
        if labels - {SET_ASIDE, UNCALIBRATED}:
            return "calibrated"
        return "uncalibrated" if UNCALIBRATED in labels else "set aside"

    @property
    def error(self) -> float:
        """How far one of those is expected to be out, in all. [kg DM/ha]"""
        return fmean(hypot(each.sd, each.batch_sd, each.lasting_sd) for each in self.latest)


@dataclass(frozen=True)
class View:
    """A farm as it could be known on `inputs.on`.

    `pins` are the spans in force, and `budget` the last feed budget that was kept. On a farm with
    `sensors`, `walked` is the twin without any of them.
    `dismissed` holds the day and paddock of each fall that a person says was no grazing.
    `coming_mobs` are the mobs' records that had been entered for later days.
    """

    name: str
    inputs: Inputs
    mobs: Sequence[Mob]
    ensemble: Ensemble
    pins: Sequence[Pin] = ()
    budget: Sequence[BudgetPeriod] = ()
    walked: "View | None" = None
    sensors: Mapping[str, Sensed] = field(default_factory=dict)
    dismissed: Collection[tuple[date, str]] = ()
    strips: Sequence[Strip] = ()
    image_credit: str = ""
    coming_mobs: Sequence[Mob] = ()

    @cached_property
    def paddocks(self) -> list[PaddockOnDay]:
        """The paddocks in use, in order of name."""
        if paddocks := self.inputs.book.on(self.inputs.on):
            return paddocks
        raise InputError(f"The farm has no paddocks on {self.inputs.on}. Choose another day.")

    @cached_property
    def area_ha(self) -> float:
        """The area of the paddocks in use."""
        return sum(paddock.area_ha for paddock in self.paddocks)

    @cached_property
    def estimate(self) -> Estimate:
        """The twin's figures for those paddocks."""
        return Estimate(self.ensemble, self.paddocks, draws_for(self.inputs))

    @cached_property
    def shut(self) -> dict[str, str]:
        """Why each shut paddock is shut, by id."""
        return shut_on(self.inputs.shut, self.inputs.on)

    @cached_property
    def in_rotation(self) -> list[PaddockOnDay]:
        """The paddocks that the farm's figures are for: the open ones, or all if none is."""
        return [each for each in self.paddocks if each.id not in self.shut] or self.paddocks

    @cached_property
    def rotation(self) -> Estimate:
        """The twin's figures for the paddocks in rotation."""
        if len(self.in_rotation) == len(self.paddocks):
            return self.estimate
        return Estimate(self.ensemble, self.in_rotation, draws_for(self.inputs))

    @cached_property
    def open_area_ha(self) -> float:
        """The area that stock may graze."""
        return sum(each.area_ha for each in self.paddocks if each.id not in self.shut)

    @cached_property
    def targets(self) -> Targets | None:
        """Today's targets, or None while no stock are known to be at pasture."""
        demand = self.demand(self.inputs.on)
        return targets_on(self.inputs.settings, self.inputs.on, demand) if demand else None

    @cached_property
    def level_measured(self) -> date | None:
        """The last day of a walk, or of a calibrated sensor that has seen half of the paddocks."""
        ids = {paddock.id for paddock in self.paddocks}
        days = [each.date for each in self.inputs.observations] + [
            each.latest[0].date
            for each in self.sensors.values()
            if each.standing == "calibrated" and 2 * len(each.last_round & ids) >= len(ids)
        ]
        return max(days, default=None)

    @property
    def measured_lately(self) -> bool:
        """Whether that day is recent enough to advise on."""
        return (self.inputs.on - (self.level_measured or date.min)).days <= NO_VERDICT_DAYS

    @cached_property
    def checks(self) -> np.ndarray:
        """Every observation so far, with what the twin expected and made of it."""
        return self.ensemble.all_checks()

    @cached_property
    def falls(self) -> dict[tuple[date, str], Grazing]:
        """The inferred grazings, each midway between two readings, by the second's day and id."""
        falls = self.checks[self.checks["verdict"] == VERDICTS.index("grazed")]
        return {
            (date.fromordinal(seen), key.decode()): Grazing(
                day := date.fromordinal((since + seen + 1) // 2), key.decode(), day
            )
            for since, seen, key in falls[["since", "day", "paddock_id"]].tolist()
        }

    @cached_property
    def grazings(self) -> list[Grazing]:
        """The recorded grazings, then the inferred ones that nobody has dismissed."""
        inferred = [fall for seen, fall in self.falls.items() if seen not in self.dismissed]
        return [*self.inputs.grazings, *inferred]

    @cached_property
    def source_errors(self) -> dict[str, float]:
        """The error learnt for each kind of walk, at a typical cover. [kg DM/ha]"""
        lessons = self.ensemble.lessons
        stated = {each.source: each.sd for each in self.inputs.observations}
        return {
            source: stated[source] * lessons.source_error(row)[0]
            for row, source in enumerate(lessons.sources.tolist())
            if source in stated
        }

    @property
    def uncut_notes(self) -> list[str]:
        """A question on silage ground that has reopened, and not been cut, grazed or read since."""
        inputs, ended = self.inputs, {}
        for span in inputs.shut:
            if span.reason == "silage" and 0 < (inputs.on - last_day(span)).days <= NO_VERDICT_DAYS:
                ended[span.paddock_id] = span
        if not ended:
            return []
        used = [(cut.paddock_id, cut.date) for cut in inputs.cuts]
        used += [(grazing.paddock_id, grazing.date_out) for grazing in inputs.grazings]
        seen = {key for key, day in used if key in ended and day > ended[key].date_from}
        seen |= {
            each.paddock_id
            for each in inputs.observations
            if each.paddock_id in ended and each.date > last_day(ended[each.paddock_id])
        }
        names = listed([p.name for p in self.in_rotation if p.id in ended and p.id not in seen])
        text = (
            f"Silage ground is open again with no cut recorded, so its crop counts as grazing: "
            f"{names}. Record the cut, or shut it for longer."
        )
        return [text] if names else []

    @property
    def heading(self) -> dict[str, Any]:
        """The fields that every result begins with."""
        return heading_of(self.name, self.inputs.on, self.inputs.settings)

    @property
    def weather_note(self) -> dict[str, Any]:
        """How far the weather is known, and who is owed credit for it and for the images."""
        summary = self.inputs.weather.summary(self.inputs.on)
        images = [f"{self.image_credit}."] if "images" in self.sensors and self.image_credit else []
        return {"weather": summary.sentence, "credits": [*summary.credits, *images]}

    def demand(self, day: date) -> float | None:
        """Return a day's demand on today's open area: None with no mob or area. [kg DM/ha/d]"""
        return demand_on(self.mobs, day, self.open_area_ha)

    def mobs_ahead(self, days: Iterable[date]) -> list[list[Mob]]:
        """Return the mobs on today and on days to come."""
        known = [*mobs_on(self.mobs, self.inputs.on), *self.coming_mobs]
        return [mobs_on(known, day) for day in days]

    def demands_ahead(self, days: range) -> list[float]:
        """Return demand on today's open area, counting today as 0: none with no mob or area."""
        mobs = self.mobs_ahead(self.inputs.on + timedelta(day) for day in days)
        known = any(mobs) and self.open_area_ha
        return [sum(map(pasture_intake, each)) / self.open_area_ha for each in mobs if known]

    def mob_notes(self, end: date) -> list[str]:
        """Return a note of the mobs' records that take effect after today and before `end`."""
        coming = [mob for mob in self.coming_mobs if mob.date < end]
        names = listed(
            [
                f"{m.mob} on {m.date.day} {m.date:%b} ({m.head:g} head{', housed' * m.housed})"
                for m in coming
            ]
        )
        return [f"Mobs change as entered: {names}."] if coming else []

    def growth_for_months(self, days: int) -> Array:
        """Return growth by day and member, as today's stock eat any surplus. [kg DM/ha/d]

        A farm with a surplus is advised to feed nothing else, so supplement plays no part.
        """
        settings, on = self.inputs.settings, self.inputs.on
        unfed = [mob._replace(supplement_kg=0) for mob in mobs_on(self.mobs, on)]
        appetite = demand_on(unfed, on, self.open_area_ha) or 0
        demand, target = appetite / settings.feed.utilisation, targets_on(settings, on, appetite)
        twin = self.inputs, self.ensemble, self.rotation
        return growth_ahead(*twin, days, demand=demand, target=target.cover)

    @cached_property
    def removal(self) -> float | None:
        """Today's demand, with the grass that stock take off and waste. [kg DM/ha/d]"""
        demand = self.demand(self.inputs.on)
        return demand and demand / self.inputs.settings.feed.utilisation

    @property
    def mobs_to_try(self) -> list[Mob]:
        """Each mob's record today, or its first to come if it has no stock until then."""
        return first_stocked([*self.mobs, *self.coming_mobs], self.inputs.on)

    def trying(self, head: Mapping[str, float], supplement: Mapping[str, float]) -> "View":
        """Return the same twin with other mob sizes, and supplement pinned, from today on.

        A mob's later records keep their days, and change by as many head, unless they have none.
        """
        on, first = self.inputs.on, {mob.mob: mob for mob in self.mobs_to_try}

        def tried(mob: Mob) -> Mob:
            size, base = mob.head, first[mob.mob]
            if mob.mob in head and (size or mob == base):
                size = max(size + head[mob.mob] - base.head, 0)
            kg = min(supplement.get(mob.mob, mob.supplement_kg), mob.intake_kg)
            return mob._replace(date=max(mob.date, on), head=size, supplement_kg=kg)

        fed = [Pin(on, "supplement", mob, "", on, None, kg) for mob, kg in supplement.items()]
        others = [pin for pin in self.pins if matter(pin) not in set(map(matter, fed))]
        earlier = [mob for mob in self.mobs if mob.date < on]
        today, coming = ([*map(tried, each)] for each in (mobs_on(self.mobs, on), self.coming_mobs))
        return replace(self, mobs=earlier + today, pins=others + fed, coming_mobs=coming)

    def shown(self, cover: float) -> int:
        """Return a cover to ground as a whole number on the farm's basis."""
        return round(cover - self.inputs.settings.cover.basis_offset)


def tenths(value: float | None) -> Any:
    """Round a rate for a result. None stays None, and no zero is negative."""
    return None if value is None else round(float(value), 1) + 0.0
