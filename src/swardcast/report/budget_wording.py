"""What the terminal and the pages say of a feed budget or a season's planner."""

from swardcast.advice.budget_results import Budget, SeasonPlan
from swardcast.report.formats import counted, day
from swardcast.report.plan_wording import FeedUnits, chance, money
from swardcast.report.wording import Verdict


def budget_verdict(budget: Budget) -> Verdict:
    """Say what to do, and then whether cover will meet its target."""
    units = FeedUnits.of(budget)
    outlook = _outlook(budget, units)
    if budget.verdict is None:
        return Verdict("No target", outlook)
    headline, action = budget.verdict.capitalize(), ""
    if budget.verdict == "long":
        action = _feed_less(budget, units)
        headline += ": feed less" if budget.feeding else ""
    elif budget.verdict == "short":
        action = _feed_more(budget, units)
    risk = f"As it stands, the chance of running short is {chance(budget.chance_short or 0)}."
    return Verdict(headline, " ".join(filter(None, (action, outlook, risk))))


def _outlook(budget: Budget, units: FeedUnits) -> str:
    when = day(budget.until, budget.date) + (f", {budget.key_date}," if budget.key_date else "")
    # Below zero the budget counts feed to be found, which is no cover that a farm can have.
    low = "up" if budget.low < 0 else units.farm_cover(budget.low)
    text = f"By {when} there is no grass left"
    if budget.closing >= 0:
        cover = f"{units.farm_cover(budget.closing)} {units.cover_unit}"
        high = units.farm_cover(budget.high)
        text = f"By {when} average cover comes to {cover} (range {low} to {high})"
    if budget.target_cover is None or budget.surplus_kg is None:
        return f"{text}."
    unit = f" {units.cover_unit}" if budget.closing < 0 else ""
    text += f", against a target of {units.farm_cover(budget.target_cover)}{unit}."
    fed = f"{units.feed(budget.supplement_kg)} of supplement"
    if budget.verdict == "long":
        while_fed = f", while {fed} is eaten" * bool(budget.supplement_kg)
        text += f" That is {units.feed(budget.surplus_kg)} to spare{while_fed}."
    elif budget.verdict == "short" and budget.surplus_kg < 0:
        on_top = f", on top of the {fed} in the budget" * bool(budget.supplement_kg)
        text += f" That is {units.feed(-budget.surplus_kg)} short{on_top}."
    return text


def _feed_less(budget: Budget, units: FeedUnits) -> str:
    said = []
    if budget.feeding:
        less = units.feed(-budget.supplement_change_kg)
        said += [f"Feed {less} less before making any silage.", _daily(budget, units)]
    if budget.supplement_kg and budget.surplus_left_kg > 0:
        if budget.supplement_kg + budget.supplement_change_kg > 0:
            said.append("With less, grass would run low first: stop when the surplus comes.")
        else:
            said.append(f"With none fed, {units.feed(budget.surplus_left_kg)} is still to spare.")
    return " ".join(said)


def _feed_more(budget: Budget, units: FeedUnits) -> str:
    said = []
    if budget.out_of_grass_by:
        when = day(budget.out_of_grass_by, budget.date)
        said.append(f"Grass is likely to run out before {when}.")
    if budget.feeding:
        bales, cost = counted(budget.bales, "bale"), money(budget.cost, budget.currency)
        more = units.feed(budget.supplement_change_kg)
        said += [f"Feed {more} more: {bales} after waste, or {cost}.", _daily(budget, units)]
        days = (budget.feeding.date_to - budget.feeding.date_from).days
        later_kg = budget.supplement_change_kg - days * budget.feeding.daily_change_kg
        if budget.feeding.date_to < budget.until and later_kg > days:
            said.append(f"The last {units.feed(later_kg)} is needed after that.")
    if budget.surplus_left_kg < 0:
        left = units.feed(-budget.surplus_left_kg)
        said.append(f"With no grazing at all, it is still {left} short.")
    return " ".join(said)


def _daily(budget: Budget, units: FeedUnits) -> str:
    """Say a change of supplement as it is entered: eaten, and by the day."""
    if not (feeding := budget.feeding):
        return ""
    by_mob = ", ".join(
        f"{units.per_head(row.kg_per_head)} a head for {row.mob} (now {units.per_head(row.now_kg)})"
        for row in feeding.rations
    )
    change_kg = feeding.daily_change_kg
    whole = f"{units.feed(abs(change_kg))} {'more' if change_kg > 0 else 'less'} in all"
    first, last = (day(each, budget.date) for each in (feeding.date_from, feeding.date_to))
    return (
        f"On an average day from {first} until {last}, stock then eat {by_mob or whole}; "
        "the plan sets each week's ration."
    )


def season_verdict(season: SeasonPlan) -> Verdict:
    """Say how grazing stands against a season's planner."""
    units, name = FeedUnits.of(season), f"{season.season.capitalize()} planner"
    if season.progress is None:
        return Verdict(name, f"It starts on {day(season.date_from, season.date)}.")
    return Verdict(
        f"{name}: {season.progress}",
        f"{units.ground(season.grazed_ha or 0)} grazed, of {units.ground(season.planned_ha or 0)} "
        f"planned by now. Graze {units.ground(season.area_ha_per_day or 0)} a day.",
    )
