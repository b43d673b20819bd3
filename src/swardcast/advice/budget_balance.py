"""The change of supplement that brings a feed budget to its target, and keeps stock in grass.

It is not simply the gap: supplement lowers demand, and a mid-season target falls with demand.
Amounts are kg DM eaten, on the whole farm.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from swardcast.advice.budget_periods import Stretch, covers
from swardcast.advice.budget_results import BudgetFeeding, BudgetRation
from swardcast.advice.seasons import targets_on
from swardcast.advice.status import SHORT_DAYS
from swardcast.advice.view import View, tenths
from swardcast.twin.members import Array

SMALL_INTAKE_KG = 4  # under this, a tenth of a kilogram a day is too coarse over months
IN_HAND_DAYS = 7  # default: the grazing that the advice leaves above the residual at the low point
LEAST_MARGIN = 50  # however little is eaten [kg DM/ha]
LEAST_CUT = 0.01  # of the intake: a smaller cut in feed cannot be fed out
LEAST_FALL = 50  # for a farm that is at its residual already to run out [kg DM/ha]


class Balanced(NamedTuple):
    """The change of supplement in all, and run by run.

    `left_kg` is the surplus or (negative) deficit at the end, which supplement does not mend.
    """

    change_kg: float
    left_kg: float
    feeding: list[BudgetFeeding]


def supplement_kg(periods: Sequence[Stretch]) -> float:
    """Return the supplement that is eaten in some periods."""
    return float(sum(each.rates["supplement"] * each.area_ha * each.days for each in periods))


def bare_cover(view: View) -> float:
    """Return the average cover under which stock have run out of grass."""
    today = view.rotation.average_cover.value
    return min(view.inputs.settings.residual_to_ground, today - LEAST_FALL)


def first_bare(view: View, periods: Sequence[Stretch]) -> Stretch | None:
    """Return the first period in which stock are likely to run out of grass."""
    bare = zip(periods, _closings(view, periods) < bare_cover(view), strict=True)
    return next((each for each, is_bare in bare if is_bare and each.demand), None)


def margin(demand: float) -> float:
    """Return how far cover may be from where it should be, before the budget acts on it."""
    return max(SHORT_DAYS * demand, LEAST_MARGIN)


def runs_low(view: View, periods: Sequence[Stretch]) -> bool:
    """Return whether cover is likely to fall clearly short of a week's grazing on the way."""
    gaps = zip(periods[:-1], -_above_floor(view, periods), strict=False)
    low = any(each.demand and gap > margin(each.demand) for each, gap in gaps)
    return low or bool(first_bare(view, periods))


def balanced(view: View, periods: Sequence[Stretch]) -> Balanced:
    """Find the change, between no supplement and no grazing.

    More is fed only from the period in which cover falls under target, and less from that in which
    it rises over. A low point on the way may ask for more than the end does.
    """
    whole, under = range(len(periods)), _closings(view, periods) < _targets(view, periods)
    if not under[-1] and not runs_low(view, periods):
        window = whole[int(under.argmin()) :]
        daily_kg = _enough(partial(_in_hand, first=window.start), view, periods, window)
        least_kg = LEAST_CUT * max(each.rates["intake"] * each.area_ha for each in periods)
        fed = _feeding(periods, daily_kg if daily_kg < -least_kg else 0, window)
    else:
        fed = _through_low_points(view, periods, whole[int(under.argmax()) :])
        if _in_hand(view, fed) < -1:
            fed = _through_low_points(view, periods, whole)
    change_kg = supplement_kg(fed) - supplement_kg(periods)
    return Balanced(change_kg, _surplus_kg(view, fed), _runs(periods, fed))


def _runs(periods: Sequence[Stretch], fed: Sequence[Stretch]) -> list[BudgetFeeding]:
    """Join the periods that have the same change and mobs' records, and omit those with none."""

    def change(both: tuple[Stretch, Stretch]) -> tuple[float, list[BudgetRation], object]:
        now, then = both
        daily_kg = (now.demand - then.demand) * now.area_ha
        return tenths(daily_kg), _rations(now, daily_kg), now.rations

    found = []
    for (daily_kg, rations, _), run in groupby(zip(periods, fed, strict=True), change):
        days = [day for each, _ in run for day in (each.start, each.end)]
        if daily_kg:
            found.append(
                BudgetFeeding(
                    date_from=days[0], date_to=days[-1], daily_change_kg=daily_kg, rations=rations
                )
            )
    return found


def _rations(period: Stretch, daily_kg: float) -> list[BudgetRation]:
    """Share a change among the mobs as the plan does: more by pasture eaten, less by that fed."""
    if {"intake", "supplement"} & {*period.entered}:
        return []
    now, found = period.rations, []
    weights = {mob: mob.intake_kg - kg if daily_kg > 0 else kg for mob, kg in now.items()}
    total = sum(mob.head * weight for mob, weight in weights.items())
    for mob, weight in weights.items():
        if daily_kg and weight:
            kg = max(0.0, now[mob] + daily_kg * weight / total)
            kg = min(round(kg, 2 if mob.intake_kg < SMALL_INTAKE_KG else 1), mob.intake_kg)
            found.append(BudgetRation(mob=mob.mob, kg_per_head=kg, now_kg=now[mob]))
    return [row for row in found if row.kg_per_head != row.now_kg]


def _through_low_points(view: View, periods: Sequence[Stretch], rest: range) -> Sequence[Stretch]:
    """Feed, in the `rest` of the periods, what reaches each low point in turn."""
    while rest:
        daily_kg = max(_enough(partial(_in_hand, first=rest.start), view, periods, rest), 0)
        above = _above_floor(view, _feeding(periods, daily_kg, rest))[rest.start :]
        periods = _feeding(periods, daily_kg, rest[: above.argmin() + 1])
        rest = rest[above.argmin() + 1 :]
    return periods


def _enough(
    measure: Callable[[View, Sequence[Stretch]], float],
    view: View,
    periods: Sequence[Stretch],
    window: range,
) -> float:
    """Return the daily change that brings a measure to zero, or as near as supplement can."""

    def measured(daily_kg: float) -> float:
        return measure(view, _feeding(periods, daily_kg, window))

    least = -max(periods[n].rates["supplement"] * periods[n].area_ha for n in window)
    most = max(periods[n].demand * periods[n].area_ha for n in window)
    if measured(least) >= 0:
        return least
    return most if measured(most) <= 0 else brentq(measured, least, most, xtol=0.001)


def _surplus_kg(view: View, periods: Sequence[Stretch]) -> float:
    above = _closings(view, periods)[-1] - _targets(view, periods[-1:])[0]
    return float(above * periods[-1].area_ha)


def _in_hand(view: View, periods: Sequence[Stretch], first: int = 0) -> float:
    return float(_above_floor(view, periods)[first:].min())


def _above_floor(view: View, periods: Sequence[Stretch]) -> Array:
    """Return how far each period closes above the least to advise: for the last, its target."""
    demand = np.array([each.demand for each in periods])
    floor = view.inputs.settings.residual_to_ground + IN_HAND_DAYS * demand
    targets = _targets(view, periods)
    floor = np.minimum(floor, targets.clip(max=view.rotation.average_cover.value))
    return _closings(view, periods) - np.append(floor[:-1], targets[-1])


def _closings(view: View, periods: Sequence[Stretch]) -> Array:
    return np.array([closing.mean() for _, closing in covers(view, periods)], float)


def _targets(view: View, periods: Sequence[Stretch]) -> Array:
    settings = view.inputs.settings
    return np.array([targets_on(settings, p.end, p.demand, closing=True).cover for p in periods])


def _feeding(periods: Sequence[Stretch], daily_kg: float, window: range) -> Sequence[Stretch]:
    def fed(each: Stretch) -> Stretch:
        if each.all_shut:
            return each
        more = min(daily_kg / each.area_ha, each.demand)
        return each._replace(
            rates=each.rates | {"supplement": max(each.rates["supplement"] + more, 0)}
        )

    return [fed(each) if n in window else each for n, each in enumerate(periods)]
