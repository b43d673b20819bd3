"""What following a plan does to the farm, in every member of the twin."""

from datetime import date, timedelta

import numpy as np

from swardcast.advice.allocation import leaves_per_day
from swardcast.advice.ground import Ground
from swardcast.advice.plan_results import PlanDay
from swardcast.advice.schedule import Schedule
from swardcast.advice.seasons import targets_on
from swardcast.advice.status import SHORT_DAYS
from swardcast.advice.view import View, tenths
from swardcast.twin import mixture
from swardcast.twin.estimate import Estimate, Ranged
from swardcast.twin.run import draws_for
from swardcast.twin.what_if import following

LEAF_MEMORY_DAYS = 120  # by then any sward is long past three leaves


class Projection:
    """The farm at the end of each of a plan's days, and each paddock at the end of the last."""

    def __init__(self, ground: Ground, schedule: Schedule) -> None:
        view, today, self._ground = ground.view, ground.view.estimate, ground
        cut_to = np.full_like(schedule.removed, np.nan)
        for day, row in schedule.cut_covers:
            cut_to[day, row] = ground.cutting_residual
        self.days: list[PlanDay] = []
        self._covers = [today.by_member(view.ensemble.covers())]
        self._extra_kg = 0.0
        run = following(view.inputs, view.ensemble, today, schedule.removed, cut_to)
        for day, ensemble in enumerate(run):
            self._covers.append(today.by_member(ensemble.covers()))
            areas = ground.area_ha * ground.in_rotation(day)
            self._area_ha = float(areas.sum())
            self._members = areas @ self._covers[-1] / self._area_ha
            eaten_kg = usual_kg = 0.0
            for mob in ground.grazing[day]:
                ration, usual = schedule.rations[mob.mob, day], ground.supplement_kg(mob, day)
                eaten_kg += mob.head * ration.pasture_kg
                usual_kg += mob.head * (mob.intake_kg - usual)
                self._extra_kg += mob.head * (ration.supplement_kg - usual)
            self._demand = usual_kg / self._area_ha
            self._target = targets_on(ground.settings, ground.date(day), self._demand).cover
            cover = Ranged.of(self._members)
            self.days.append(
                PlanDay(
                    date=ground.date(day),
                    average_cover=view.shown(cover.value),
                    low=view.shown(cover.low),
                    high=view.shown(cover.high),
                    target_cover=view.shown(self._target) if usual_kg else None,
                    growth=tenths(ground.growth[day]),
                    demand=tenths(eaten_kg / self._area_ha),
                )
            )
        self.closing = Estimate(ensemble, view.paddocks, draws_for(view.inputs))

    def spread(self, day: int, row: int) -> tuple[float, float]:
        """Return how far a paddock's range reaches below and above its cover as a day starts."""
        today = self._ground.view.estimate
        if day == 0:
            return today.cover[row] - today.low[row], today.high[row] - today.cover[row]
        members = self._covers[day][row]
        low, middle, high = np.quantile(members, [mixture.RANGE[0], 0.5, mixture.RANGE[1]])
        return middle - low, high - middle

    def chance_short(self, *, unchanged: bool = False) -> float | None:
        """Return the share of members that end well under target, or None with no target.

        If supplement is `unchanged`, what the plan adds to it is eaten as pasture instead.
        """
        if not self._demand:
            return None
        covers = self._members - unchanged * self._extra_kg / self._area_ha
        return round(float(np.mean(covers < self._target - SHORT_DAYS * self._demand)), 2)


class Leaves:
    """Ryegrass leaf stage, from temperatures past and to come."""

    def __init__(self, view: View, days: int) -> None:
        on, weather = view.inputs.on, view.inputs.weather
        ends = [(each.date_out, each.paddock_id) for each in view.grazings]
        ends += [(cut.date, cut.paddock_id) for cut in view.inputs.cuts]
        self.last_grazed = {key: min(day, on) for day, key in sorted(ends)}
        oldest = min(self.last_grazed.values(), default=on)
        self._first = max(oldest, on - timedelta(LEAF_MEMORY_DAYS))
        spans = (weather.past(self._first, on), weather.ahead(on, days))
        daily = [leaves_per_day(each.tmin_c, each.tmax_c).mean(axis=1) for each in spans]
        self._total = np.concatenate(daily).cumsum()

    def stage(self, grazed: date | None, day: date) -> float | None:
        """Return the leaves grown by a day since a grazing, or None if there is none to go by."""
        if grazed is None or not self._first <= grazed <= day:
            return None
        since, until = ((each - self._first).days for each in (grazed, day))
        return tenths(self._total[until] - self._total[since])
