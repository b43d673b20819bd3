"""The grazing plan, and trying other mob sizes and supplement in it."""

from collections.abc import Mapping
from datetime import date
from typing import TYPE_CHECKING

from swardcast.advice.feed import mob_named
from swardcast.advice.plan_results import Plan, WhatIf
from swardcast.api.decisions import checked, supplement_for
from swardcast.api.estimates import remembered
from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.sheets.mobs import MAX_HEAD

if TYPE_CHECKING:
    from swardcast.advice.view import View

FEWEST_DAYS, MOST_DAYS = 7, 28
ByMob = Mapping[str, float] | None


def plan(
    folder: FarmFolder, on: date, days: int, head: ByMob = None, supplement: ByMob = None
) -> Plan:
    """Return the plan for `days` days, starting with `on`."""
    if not isinstance(days, int) or not FEWEST_DAYS <= days <= MOST_DAYS:
        raise InputError(f"Cannot plan {days} days. Choose from {FEWEST_DAYS} to {MOST_DAYS}.")

    def work(view: "View") -> Plan:
        from swardcast.advice.plan import plan

        return plan(tried(view, head, supplement), days)

    return remembered(folder, on, Plan, f"{days} {head or None} {supplement or None}", work)


def what_if(folder: FarmFolder, on: date, days: int, head: ByMob, supplement: ByMob) -> WhatIf:
    """Return the plan beside one with other mob sizes or supplement."""
    base, other = plan(folder, on, days), plan(folder, on, days, head, supplement)
    costs = [each.supplement_cost + each.silage_cost for each in (base, other)]
    return WhatIf(
        base=base,
        tried=other,
        closing_cover_change=other.day_rows[-1].average_cover - base.day_rows[-1].average_cover,
        supplement_kg_change=other.supplement_kg - base.supplement_kg,
        silage_kg_change=other.silage_kg - base.silage_kg,
        cost_change=round(costs[1] - costs[0], 2),
    )


def tried(view: "View", head: ByMob, supplement: ByMob) -> "View":
    """Return the view with other mob sizes, or other supplement, from its day on."""
    if not head and not supplement:
        return view
    mobs = view.mobs_to_try
    heads = {
        mob_named(mobs, name).mob: checked(value, f"The size of {name}", 0, MAX_HEAD, "head")
        for name, value in (head or {}).items()
    }
    fed = [(mob_named(mobs, name), value) for name, value in (supplement or {}).items()]
    imperial = view.inputs.settings.units == "imperial"
    rations = {mob.mob: supplement_for(mob, value, imperial=imperial) for mob, value in fed}
    return view.trying(heads, rations)
