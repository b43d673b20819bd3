"""The change of supplement that brings a feed budget to its target.

It is not simply the gap: supplement lowers demand, and a mid-season target falls with demand.
Amounts are kg DM eaten, on the whole farm.
"""

from collections.abc import Sequence
from typing import NamedTuple

from scipy.optimize import brentq

from swardcast.advice.budget_periods import Stretch, covers
from swardcast.advice.budget_results import BudgetRation
from swardcast.advice.feed import mobs_on
from swardcast.advice.seasons import targets_on
from swardcast.advice.view import View

SMALL_INTAKE_KG = 8  # under this, a tenth of a kilogram a day is too coarse over months


class Balanced(NamedTuple):
    """The change in all, and the surplus or (negative) deficit that supplement cannot mend."""

    change_kg: float
    left_kg: float


def supplement_kg(periods: Sequence[Stretch]) -> float:
    """Return the supplement that is eaten in some periods."""
    return float(sum(each.rates["supplement"] * each.area_ha * each.days for each in periods))


def balanced(view: View, periods: Sequence[Stretch]) -> Balanced:
    """Find the same daily change for every period, between no supplement and no grazing.

    A surplus at the end is no reason to run out on the way: no cut takes cover under the residual.
    """

    def headroom(daily_kg: float) -> float:
        lowest = min(closing.mean() for _, closing in covers(view, _feeding(periods, daily_kg)))
        return float(lowest - view.inputs.settings.residual_to_ground)

    def surplus_kg(daily_kg: float) -> float:
        *_, last = changed = _feeding(periods, daily_kg)
        *_, (_, closing) = covers(view, changed)
        target = targets_on(view.inputs.settings, last.end, last.demand).cover
        return float(closing.mean() - target) * last.area_ha

    least = -max(each.rates["supplement"] * each.area_ha for each in periods)
    most = max(each.demand * each.area_ha for each in periods)
    if headroom(least) < 0:
        least = brentq(headroom, least, 0, xtol=0.001) if headroom(0) > 0 else 0
    if (left_kg := surplus_kg(least)) >= 0:
        daily_kg = least
    elif (left_kg := surplus_kg(most)) <= 0:
        daily_kg = most
    else:
        daily_kg, left_kg = brentq(surplus_kg, least, most, xtol=0.001), 0
    return Balanced(supplement_kg(_feeding(periods, daily_kg)) - supplement_kg(periods), left_kg)


def rations(view: View, periods: Sequence[Stretch], change_kg: float) -> list[BudgetRation]:
    """Share a change among the mobs as the plan does: more by pasture eaten, less by that fed.

    There are none if the mobs' rations are not what the budget feeds on every day.
    """
    now = periods[0].rations
    if any(each.rations != now or {"intake", "supplement"} & {*each.entered} for each in periods):
        return []
    mobs = [mob for mob in mobs_on(view.mobs, view.inputs.on) if mob.mob in now]
    weights = {m: m.intake_kg - now[m.mob] if change_kg > 0 else now[m.mob] for m in mobs}
    total = sum(mob.head * weights[mob] for mob in mobs) * sum(each.days for each in periods)
    found = []
    for mob in mobs:
        if change_kg and weights[mob]:
            kg = max(0.0, now[mob.mob] + change_kg * weights[mob] / total)
            kg = min(round(kg, 2 if mob.intake_kg < SMALL_INTAKE_KG else 1), mob.intake_kg)
            found.append(BudgetRation(mob=mob.mob, kg_per_head=kg, now_kg=now[mob.mob]))
    return found


def _feeding(periods: Sequence[Stretch], daily_kg: float) -> list[Stretch]:
    def fed(each: Stretch) -> float:
        return float(max(each.rates["supplement"] + min(daily_kg / each.area_ha, each.demand), 0))

    return [each._replace(rates=each.rates | {"supplement": fed(each)}) for each in periods]
