"""Plans, budgets and the year's review, laid out for a terminal."""

from datetime import timedelta

from swardcast.advice.budget_results import Budget, Review, SeasonPlan
from swardcast.advice.plan_results import Plan, WhatIf
from swardcast.cli.layout import joined, said, table, title, wrapped
from swardcast.report import plan_wording as words
from swardcast.report.budget_wording import (
    FEEDING,
    against_kept,
    budget_verdict,
    feeding_lines,
    season_verdict,
)
from swardcast.report.formats import counted, day
from swardcast.report.plan_wording import FeedUnits
from swardcast.report.wording import RANGES

RECENT_WALKS = 12


def plan_text(plan: Plan, width: int) -> str:
    """Return the week's action, the main figures, the paddocks in order, and what to feed."""
    units, figures = FeedUnits.of(plan), words.figures(plan)
    issued = f", issue {plan.number}" if plan.number else ""
    rows = [words.move_cells(move, plan) for move in plan.move_rows]
    # Leaves, the last column, is unknown until a grazing has been recorded.
    align = "<<<>>>>>" + ">" * any(row[-1] for row in rows)
    moves = table([words.MOVE_HEADINGS, *rows], align) if rows else []
    lines = [f"{label}: {text}" for label, text in words.proposals(plan)]
    lines += [f"Pinned: {words.pinned(row, units, plan.date)}." for row in plan.pins]
    return joined(
        [f"{title(plan)}: plan for {counted(len(plan.day_rows), 'day')}{issued}"],
        said(words.verdict(plan), width),
        table(figures, "<><<") if figures else [],
        [f"Paddocks in order, {units.cover_unit}", *moves] if moves else [],
        wrapped(lines, width, indent="  "),
        wrapped([plan.weather, RANGES, *plan.credits], width),
    )


def what_if_text(what_if: WhatIf, width: int) -> str:
    """Return the plan that was tried, then its totals beside those of the farm as it is."""
    units = FeedUnits.of(what_if.base)

    def totals(plan: Plan) -> list[str]:
        return [
            units.farm_cover(plan.day_rows[-1].average_cover),
            units.feed(plan.supplement_kg),
            units.feed(plan.silage_kg),
            words.money(plan.supplement_cost + plan.silage_cost, plan.currency),
            "" if plan.chance_short is None else words.chance(plan.chance_short),
        ]

    labels = (f"Closing {units.mass_unit}", "Supplement", "Silage", "Cost", "Chance of short")
    rows = zip(labels, totals(what_if.base), totals(what_if.tried), strict=True)
    return joined(
        [plan_text(what_if.tried, width)],
        [
            "This was a trial: nothing was stored.",
            *table([("", "As it is", "Tried"), *rows], "<>>"),
        ],
    )


def budget_text(budget: Budget, width: int) -> str:
    """Return the verdict, each period, the walks against the kept budget, and the planner."""
    units = FeedUnits.of(budget)

    def cover(value: int | None) -> str:
        return "" if value is None else units.farm_cover(value)

    heading = "Opening,Growth,N,Intake,Suppl.,Silage,Closing,Range,Target,Kept"
    areas = sorted({row.area_ha for row in budget.period_rows})
    varies = len(areas) > 1
    headings = ["From", "Days", *[units.area_unit] * varies, *heading.split(",")]
    periods = [
        [
            day(row.date_from, budget.date),
            str(row.days),
            *[units.area(row.area_ha)] * varies,
            cover(row.opening),
            *map(units.whole, (row.growth, row.nitrogen_growth, row.intake, row.supplement)),
            units.whole(row.silage),
            cover(row.closing),
            units.farm_cover(row.low, row.high),
            cover(row.target_cover),
            cover(row.kept),
        ]
        for row in budget.period_rows
    ]
    walks = [
        [day(row.date, budget.date), *map(cover, (row.average_cover, row.kept, row.target_cover))]
        for row in budget.actuals[-RECENT_WALKS:]
    ]
    least = f"{units.area(areas[0])} to " * varies
    unkept = "No budget is kept. With --keep, later walks are set against this one."
    kept, feeding = against_kept(budget) or unkept, feeding_lines(budget)
    return joined(
        [f"{title(budget)}: feed budget for {least}{units.ground(areas[-1])}"],
        said(budget_verdict(budget), width),
        wrapped([FEEDING, *feeding], width) if feeding else [],
        [
            f"Covers in {units.cover_unit}, rates in {units.rate_unit}",
            *table([headings, *periods], "<" + ">" * (len(headings) - 1)),
        ],
        table([["Walk", "Cover", "Kept", "Target"], *walks], "<>>>") if walks else [],
        said(season_verdict(budget.season), width) if budget.season else [],
        wrapped([kept, *budget.notes, budget.weather, RANGES, *budget.credits], width),
    )


def season_text(season: SeasonPlan, width: int) -> str:
    """Return how grazing stands against a planner, then its weeks."""
    units = FeedUnits.of(season)
    weeks = [
        [
            words.span(row.date_from, row.date_to - timedelta(1), row.date_from),
            str(row.rotation_days),
            units.area(row.area_ha_per_day),
            units.area(row.planned_ha),
            "" if row.grazed_ha is None else units.area(row.grazed_ha),
            "" if row.target_cover is None else units.farm_cover(row.target_cover),
        ]
        for row in season.week_rows
    ]
    heading = ["Week", "Rotation", "A day", "Planned", "Grazed", "Target"]
    return joined(
        [f"{title(season)}: {units.ground(season.area_ha)}"],
        said(season_verdict(season), width),
        [
            f"Areas in {units.area_unit}, running totals; target cover in {units.cover_unit}",
            *table([heading, *weeks], "<>>>>>"),
        ],
    )


def review_text(review: Review, width: int) -> str:
    """Return the farm's growth, then the paddocks from the best grower down."""
    units = FeedUnits.of(review)
    summary = "No growth can be worked out: it takes two readings with no grazing between them."
    if review.grown is not None and review.tonnes is not None:
        summary = (
            f"The farm grew {units.yield_of(review.grown)} {units.yield_unit}, "
            f"{units.feed(1000 * review.tonnes)} in all, on the {review.days_counted} of "
            f"{(review.date - review.since).days} days that lie between walks."
        )
    rows = [
        [
            row.name,
            units.area(row.area_ha),
            "" if row.grown is None else units.yield_of(row.grown),
            f"{row.measured_share:.0%}",
            *map(str, (row.grazings, row.suspected_grazings, row.cuts)),
            units.whole(row.kg_n_ha),
        ]
        for row in review.paddock_rows
    ]
    heading = ["Paddock", units.area_unit, "Grown", "Measured", "Grazings", "Suspected", "Cuts"]
    heading.append(units.mass_unit.replace("DM", "N"))
    caution = (
        "Measured is the share of those days with the paddock's own growth. Reading errors add up, "
        "so look for paddocks that are low year after year."
    )
    return joined(
        [f"{title(review)}: since {day(review.since)}"],
        wrapped([summary], width),
        table([heading, *rows], "<>>>>>>>"),
        wrapped([caution], width),
    )
