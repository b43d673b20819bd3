"""What the terminal and the pages say of a plan, in the farm's own units."""

import datetime as dt
from dataclasses import dataclass

from swardcast.advice.plan_results import (
    Baling,
    Break,
    MobDay,
    Move,
    Pinned,
    Plan,
    Shut,
    Supplement,
)
from swardcast.farm.entries import listed
from swardcast.farm.units import KG_PER_LB
from swardcast.report.formats import Units, counted, day
from swardcast.report.wording import Figure, Verdict, balance

M2_PER_YD2 = 0.83612736
WHOLE_PADDOCK = 0.97
LONGEST_REGROWTH_DAYS = 100  # beyond it the season, and so the growth, will have changed
MOVE_HEADINGS = ("Mob", "Paddock", "In", "Days", "Cover", "Range", "A day", "A head", "Leaves")
NO_VERDICT = {
    "no walk": "Walk needed",
    "no mob": "No mob yet",
    "no stock out": "No stock at pasture",
}


@dataclass(frozen=True)
class FeedUnits(Units):
    """The units of rations and breaks as well.

    >>> FeedUnits("ground").per_head(4.5), FeedUnits("ground", imperial=True).per_head(4.5)
    ('4.5 kg DM', '9.9 lb DM')
    """

    def per_head(self, kg: float) -> str:
        """Return a head's daily feed, with its unit."""
        return f"{round(kg / KG_PER_LB, 1):g} lb DM" if self.imperial else f"{kg:g} kg DM"

    def fresh(self, kg: float) -> str:
        """Return a weight of feed as it is fed, with its unit."""
        return self.feed(kg).replace("DM", "fresh")

    def ground_per_head(self, m2: float) -> str:
        """Return a head's share of a break, with its unit."""
        return f"{m2 / M2_PER_YD2:.0f} yd²" if self.imperial else f"{m2:.0f} m²"

    def ground(self, area_ha: float) -> str:
        """Return an area with its unit."""
        return f"{self.area(area_ha)} {self.area_unit}"

    def yield_of(self, kg_ha: float) -> str:
        """Return a year's growth, in `yield_unit`."""
        return f"{self.per_area(kg_ha) / (2000 if self.imperial else 1000):.1f}"

    @property
    def yield_unit(self) -> str:
        """The unit of a year's growth."""
        return "short tons DM/ac" if self.imperial else "t DM/ha"


def money(amount: float, currency: str) -> str:
    """Return a cost to two figures.

    >>> money(1234.5, "$"), money(7.4, "€")
    ('$1,200', '€7')
    """
    return f"{currency}{float(f'{amount:.2g}'):,.0f}"


def chance(share: float) -> str:
    """Return a chance no finer than the ensemble knows it.

    >>> [chance(share) for share in (0.01, 0.23, 0.99)]
    ['under 5%', '25%', 'over 95%']
    """
    return (
        "under 5%" if share < 0.05 else "over 95%" if share > 0.95 else f"{round(share * 20) * 5}%"
    )


def span(first: dt.date, last: dt.date | None, today: dt.date) -> str:
    """Return some days, both ends included."""
    if last is None:
        return f"from {day(first, today)}"
    return day(first, today) if first == last else f"{day(first, today)} to {day(last, today)}"


def verdict(plan: Plan) -> Verdict:
    """Return the verdict with this week's action, and the reason."""
    headline = NO_VERDICT.get(plan.verdict, plan.verdict.capitalize())
    if plan.verdict == "long" and plan.action == "feed more":
        headline = "Long today"
    action = "" if plan.action == "none" else f": {plan.action}"
    return Verdict(headline + action, plan.reason)


def summary(plan: Plan, most: int) -> str:
    """Return the week's action and its paddocks in a line or two, naming up to `most` of each."""
    cuts = [row.paddock for row in plan.balings]
    moves = list(dict.fromkeys(row.paddock for row in plan.move_rows if row.source != "recorded"))
    told = [f"{plan.action.capitalize()}.", plan.reason]
    told += [f"Cut {listed(cuts, most)}."] if cuts else []
    told += [f"Graze {listed(moves, most)}."] if moves else []
    return " ".join(told)


def figures(plan: Plan) -> list[Figure]:
    """Return cover now and at the end, growth against demand, and the rotation."""
    units, last = FeedUnits.of(plan), plan.day_rows[-1]
    if plan.verdict == "no walk":
        return []
    target = "" if plan.target_cover is None else f"target {units.farm_cover(plan.target_cover)}"
    gap = "" if plan.demand is None else balance(units, plan.growth, plan.demand)
    found = [
        Figure("Average cover", units.farm_cover(plan.average_cover), units.cover_unit, target),
        Figure(
            f"On {day(last.date, plan.date)}",
            units.farm_cover(last.average_cover),
            units.cover_unit,
            f"range {units.farm_cover(last.low, last.high)}",
        ),
        Figure("Growth ahead", units.whole(plan.growth), units.rate_unit, gap and f"demand {gap}"),
    ]
    if rotation := plan.rotation:
        daily = f"{units.ground(rotation.area_ha_per_day)} a day"
        found.append(Figure("Rotation", str(rotation.days), "days", daily))
    return found


def proposals(plan: Plan, until: dt.date = dt.date.max) -> list[tuple[str, str]]:
    """Return each thing to do or know that starts by a day, as a label and a sentence."""
    found = [("Feed", feeding(row, plan)) for row in plan.supplements if row.date_from <= until]
    found += [("Bale", baling(row, plan)) for row in plan.balings if row.date <= until]
    if rotation := plan.rotation:
        regrowth = rotation.regrowth_days
        back = f" Regrowth takes about {counted(regrowth, 'day')}." if regrowth else ""
        if regrowth and regrowth > LONGEST_REGROWTH_DAYS:
            back = " There is little regrowth at present."
        usual = f"{counted(rotation.days, 'day')}, against {rotation.usual_days}"
        found.append(("Rotation", f"{usual}. {rotation.reason}{back}"))
    if plan.chance_short is not None:
        text = f"{chance(plan.chance_short).capitalize()} chance by {day(plan.date_to, plan.date)}"
        if (unchanged := chance(plan.chance_short_unchanged or 0)) != chance(plan.chance_short):
            text += f"; {unchanged} with supplement left as it is"
        found.append(("Running short", f"{text}."))
    if shut := [closure(row, plan.date) for row in plan.shut if row.date_from <= until]:
        found.append(("Keep out of", f"{'; '.join(shut)}."))
    return found + [("Note", text) for text in plan.notes]


def feeding(row: Supplement, plan: Plan) -> str:
    """Say what a mob is fed, what that costs, and why."""
    units, when = FeedUnits.of(plan), span(row.date_from, row.date_to, plan.date)
    now = "" if row.kg_per_head == row.recorded_kg else f" (now {units.per_head(row.recorded_kg)})"
    if not row.kg_per_head:
        return f"{row.mob}, {when}: no supplement{now}. {row.reason}"
    return (
        f"{row.mob}, {when}: {units.per_head(row.kg_per_head)} a head{now}. Put out "
        f"{units.feed(row.offered_kg)} a day ({units.fresh(row.fresh_kg)}, or {row.bales:.1f} "
        f"bales): {money(row.cost, plan.currency)} in all. {row.reason}"
    )


def baling(row: Baling, plan: Plan) -> str:
    """Say what a cut will yield and cost, and why it is made."""
    units = FeedUnits.of(plan)
    return (
        f"Paddock {row.paddock} on {day(row.date, plan.date)}: {units.ground(row.area_ha)}, about "
        f"{counted(row.bales, 'bale')} ({units.feed(row.silage_kg)}) for "
        f"{money(row.cost, plan.currency)}. {row.reason}"
    )


def closure(row: Shut, today: dt.date) -> str:
    """Say why a paddock is shut, and when."""
    if row.date_from > today:
        return f"{row.paddock} ({row.reason}, {span(row.date_from, row.date_to, today)})"
    until = f", until {day(row.date_to, today)}" if row.date_to else ""
    return f"{row.paddock} ({row.reason}{until})"


def pinned(row: Pinned, units: FeedUnits, today: dt.date) -> str:
    """Say what an override does."""
    if row.kind == "bale":
        return f"Bale {row.paddock} on {day(row.date_to or today, today)}"
    what = {
        "graze": f"{row.mob} in {row.paddock}",
        "no_bale": f"Do not bale {row.paddock}",
        "rotation": f"A rotation of {counted(row.value or 0, 'day')}",
        "supplement": f"{row.mob} on {units.per_head(row.value or 0)} of supplement a head",
    }[row.kind]
    return f"{what}, {span(row.date_from, row.date_to, today)}"


def move_cells(move: Move, plan: Plan) -> list[str]:
    """Return a stay under `MOVE_HEADINGS`."""
    units = FeedUnits.of(plan)
    source = {"plan": "", "pinned": " (pinned)", "recorded": " (there now)"}[move.source]
    return [
        move.mob,
        move.paddock + source,
        f"{move.date_in:%a} {day(move.date_in, plan.date)}",
        f"{move.days:.1f}",
        units.cover(move.cover),
        units.cover(move.low, move.high),
        units.ground(move.break_ha),
        units.ground_per_head(move.break_m2_per_head),
        "" if move.leaves is None else "4+" if move.leaves > 4 else f"{move.leaves:.1f}",
    ]


def strip(row: Break, units: FeedUnits) -> str:
    """Say how much of a paddock a mob is given."""
    share = "all" if row.paddock_share >= WHOLE_PADDOCK else f"{row.paddock_share:.0%}"
    return f"{units.ground(row.area_ha)}, {share}"


def days_feed(row: MobDay, units: FeedUnits) -> str:
    """Say what a mob is given on a day besides grass, or nothing if that is all."""
    where = "" if row.breaks else "Housed. " if row.housed else "Off pasture. "
    if not row.supplement_kg:
        return where.strip()
    return f"{where}Put out {units.feed(row.offered_kg)}"
