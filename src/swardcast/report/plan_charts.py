"""Plans, budgets and season planners, as pictures."""

import datetime as dt
from collections.abc import Sequence

from markupsafe import Markup

from swardcast.advice.budget_results import Budget, SeasonPlan
from swardcast.advice.plan_results import Plan
from swardcast.advice.results import Status
from swardcast.farm.units import HA_PER_ACRE
from swardcast.report import svg
from swardcast.report.formats import Units
from swardcast.report.paddock_chart import date_axis
from swardcast.report.svg import Plot, tag
from swardcast.report.trends import BAND, Band, Dated
from swardcast.report.wedge import wedge_chart

Line = tuple[str, Sequence[Dated]]
# The main line, the one to meet, and one more to compare with.
STROKES = ((svg.GRASS, None), (svg.TARGET, svg.DASHES), (svg.INK, svg.DOTS))


def plan_chart(plan: Plan, base: Plan | None, width: float, height: float, font: float) -> Markup:
    """Return average cover if a plan is followed, against its target and perhaps another plan."""
    units, rows = Units.of(plan), plan.day_rows
    lines: list[Line] = [
        ("what if" if base else "average cover", [(row.date, row.average_cover) for row in rows]),
        ("target", [(row.date, row.target_cover) for row in rows]),
        ("as it is", [(row.date, row.average_cover) for row in base.day_rows] if base else []),
    ]
    band = [(row.date, row.average_cover, row.low, row.high) for row in rows]
    label = f"Average cover under the plan, {units.cover_unit}"
    return _lines(label, plan.date, units.per_area(1), lines, band, [], (width, height, font))


def closing_wedge(plan: Plan, status: Status, width: float, height: float, font: float) -> Markup:
    """Return the wedge that the plan leaves on its last day, under today's target line."""
    closing = {
        row.name: {"cover": row.closing_cover, "low": row.closing_low, "high": row.closing_high}
        for row in plan.paddock_rows
    }
    rows = [
        row.model_copy(update=closing[row.name] | {"grazed_chance": 0, "grazed_since": False})
        for row in status.paddock_rows
        if row.name in closing
    ]
    return wedge_chart(status.model_copy(update={"paddock_rows": rows}), width, height, font)


def budget_chart(budget: Budget, width: float, height: float, font: float) -> Markup:
    """Return the walks so far and the budget ahead, against the target and the kept budget."""
    units, walks = Units.of(budget), budget.actuals
    band = [(budget.date, budget.opening, budget.opening, budget.opening)]
    for row in budget.period_rows:
        _, closed, low, high = band[-1]
        if step := row.opening - closed:  # paddocks have come back
            band.append((row.date_from, row.opening, low + step, high + step))
        band.append((row.date_to, row.closing, row.low, row.high))
    target = [(row.date, row.target_cover) for row in walks]
    target += [(row.date_to, row.target_cover) for row in budget.period_rows]
    lines: list[Line] = [
        ("budget", [row[:2] for row in band]),
        ("target", target),
        ("kept budget", [(row.date, row.cover) for row in budget.kept_line]),
    ]
    dots = [(row.date, row.average_cover) for row in walks]
    label = f"Feed budget, {units.cover_unit}"
    return _lines(label, budget.date, units.per_area(1), lines, band, dots, (width, height, font))


def season_chart(season: SeasonPlan, width: float, height: float, font: float) -> Markup:
    """Return the running total of the area grazed, against the planner's."""
    units, start, weeks = Units.of(season), (season.date_from, 0.0), season.week_rows
    grazed = [(min(w.date_to, season.date), w.grazed_ha) for w in weeks if w.grazed_ha is not None]
    lines: list[Line] = [
        ("grazed", [start, *grazed] if grazed else []),
        ("planned", [start, *((week.date_to, week.planned_ha) for week in weeks)]),
    ]
    label = f"Area grazed against the planner, {units.area_unit}"
    scale = 1 / HA_PER_ACRE if units.imperial else 1
    return _lines(label, season.date, scale, lines, [], [], (width, height, font))


def _lines(
    label: str,
    today: dt.date,
    scale: float,
    lines: Sequence[Line],
    band: Sequence[Band],
    walks: Sequence[tuple[dt.date, float]],
    size: tuple[float, float, float],
) -> Markup:
    """Draw up to three named lines through time. `scale` turns a value into the farm's units."""
    width, height, font = size
    drawn = [
        (name, known, *stroke)
        for (name, points), stroke in zip(lines, STROKES, strict=False)
        if (known := [(date, value) for date, value in points if value is not None])
    ]
    entries = [(svg.stroke(colour, font, dashes), name) for name, _, colour, dashes in drawn]
    entries += [(svg.swatch(font, **BAND), "range")] if band else []
    entries += [(tag("circle", cx=font, r=3.5), "walk")] if walks else []
    key, key_height = svg.legend(entries, width, font)

    edge = [(row[0], row[2]) for row in band] + [(row[0], row[3]) for row in band[::-1]]
    dates, values = zip(*edge, *walks, *(p for _, points, *_ in drawn for p in points), strict=True)
    first, last = min(dates), max(dates)
    scaled = [scale * value for value in values]
    plot = Plot.holding(scaled, width - 4, key_height + 6, height - 1.7 * font, font)

    def at(point: tuple[dt.date, float]) -> svg.Point:
        return plot.x((point[0] - first) / (last - first)), plot.y(scale * point[1])

    parts = [key, *([tag("path", d=f"{svg.path(map(at, edge))}Z", **BAND)] if band else [])]
    parts += [plot.grid(), date_axis(plot, first, last, today)]
    parts += [svg.line(map(at, points), colour, 2.2, dashes) for _, points, colour, dashes in drawn]
    parts += [tag("circle", cx=x, cy=y, r=3.5) for x, y in map(at, walks)]
    return svg.picture(label, parts, width, height, font)
