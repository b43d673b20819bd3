"""What the terminal and the pages say of a feed budget or a season's planner."""

from swardcast.advice.budget_results import Budget, SeasonPlan
from swardcast.report.formats import counted, day
from swardcast.report.plan_wording import FeedUnits, chance, money
from swardcast.report.wording import Verdict

FEEDING = "Supplement eaten on an average day. The plan sets each week's ration."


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
    return Verdict(
        headline, " ".join(filter(None, (action, outlook, _low_point(budget, units), risk)))
    )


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


def _low_point(budget: Budget, units: FeedUnits) -> str:
    """Say where cover is under target on the way, if it is lower then than at both ends."""
    row = min(budget.period_rows, key=lambda each: each.closing)
    dips = row.closing < min(budget.opening, budget.closing, row.target_cover or 0)
    when = day(row.date_to, budget.date)
    text = f"On the way it falls to {units.farm_cover(row.closing)} by {when}."
    return text if dips and not budget.out_of_grass_by else ""


def _feed_less(budget: Budget, units: FeedUnits) -> str:
    said = []
    if budget.feeding:
        said.append(
            f"Feed {units.feed(-budget.supplement_change_kg)} less before making any silage."
        )
    if budget.supplement_kg and budget.surplus_left_kg > 0:
        if budget.supplement_kg + budget.supplement_change_kg > 0:
            what = "the rest" if budget.feeding else "as now"
            said.append(f"Keep feeding {what} until the surplus comes.")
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
        said.append(f"Feed {more} more: {bales} after waste, or {cost}.")
    if budget.surplus_left_kg < 0:
        left = units.feed(-budget.surplus_left_kg)
        said.append(f"With no grazing at all, it is still {left} short.")
    return " ".join(said)


def feeding_lines(budget: Budget) -> list[str]:
    """Say each change of supplement as it is entered: eaten, and by the day."""
    units, lines = FeedUnits.of(budget), []
    for row in budget.feeding:
        by_mob = ", ".join(
            f"{units.per_head(each.kg_per_head)} a head for {each.mob} "
            f"(not {units.per_head(each.now_kg)})"
            for each in row.rations
        )
        change_kg = row.daily_change_kg
        whole = f"{units.feed(abs(change_kg))} {'more' if change_kg > 0 else 'less'} a day"
        first, last = (day(each, budget.date) for each in (row.date_from, row.date_to))
        lines.append(f"From {first} until {last}, {whole}{by_mob and f': {by_mob}'}.")
    return lines


def against_kept(budget: Budget) -> str:
    """Say when a budget was kept, and how today's cover stands against it."""
    if not budget.kept_on:
        return ""
    units, text = (
        FeedUnits.of(budget),
        f"The budget was last kept on {day(budget.kept_on, budget.date)}.",
    )
    if budget.above_kept is None:
        return text
    gap = f"{units.farm_cover(abs(budget.above_kept))} {units.mass_unit}"
    side = "under" if budget.above_kept < 0 else "over"
    return f"{text} Cover is {'on' if gap.startswith('0 ') else f'{gap} {side}'} its line today."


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
