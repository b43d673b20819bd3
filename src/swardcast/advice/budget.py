"""The feed budget: average cover period by period, to the next key date, against the actuals.

Covers are kg DM/ha to ground, and rates kg DM/ha/d.
"""

from collections import defaultdict
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from swardcast.advice.budget_balance import (
    Balanced,
    balanced,
    bare_cover,
    first_bare,
    margin,
    runs_low,
    supplement_kg,
)
from swardcast.advice.budget_notes import land_notes, stock_notes
from swardcast.advice.budget_periods import Figures, Stretch, covers, stretches
from swardcast.advice.budget_results import Actual, Budget, LinePoint, Period
from swardcast.advice.feed import demand_on
from swardcast.advice.season_plan import season_plan
from swardcast.advice.seasons import Points, along, stages, targets_on
from swardcast.advice.status import verdict
from swardcast.advice.supplement import offer
from swardcast.advice.view import View, tenths
from swardcast.errors import InputError
from swardcast.farm.decisions import shut_on
from swardcast.farm.entries import listed
from swardcast.farm.records import BudgetPeriod
from swardcast.twin import plain
from swardcast.twin.estimate import Ranged
from swardcast.twin.members import Array

FIGURES = BudgetPeriod._fields[-5:]
NEAREST_KEY_DAYS = 28
USUAL_DAYS = 120  # of a budget with no key date, and of the actuals with no kept budget
MOST_OF_THE_FARM = 0.5  # a walk of less says little about average cover
GRASS_KEPT = ("wet", "withholding")  # closures whose grass is still there to graze afterwards
KEY_DATES = {
    "spring": "the end of the spring planner",
    None: "the start of the autumn planner",
    "autumn": "the end of the autumn planner",
    "winter": "the start of the spring planner",
}


def budget(view: View, until: date | None = None, entered: Figures | None = None) -> Budget:
    """Return the budget from today up to `until`. `entered` stands in for the kept figures."""
    settings, on = view.inputs.settings, view.inputs.on
    key_date, until = (None, until) if until else _key_date(view)
    view, rested = _reopened(view, until)
    # Where the area changes, a period opens at another cover than the last one closed at.
    ends = [((row.date_from, row.opening), (row.date_to, row.closing)) for row in view.budget]
    line = list(dict.fromkeys(point for both in ends for point in both))
    if entered and max(entered) >= until:
        raise InputError(
            f"The figures from {max(entered)} start after the budget ends, on {until}. "
            "Give a later end with --until."
        )
    spans = stretches(view, until, _kept(view) if entered is None else entered)
    run = list(covers(view, spans))
    periods = [_period(view, span, *both, line) for span, both in zip(spans, run, strict=True)]
    members, demand, area_ha = run[-1][1], spans[-1].demand, spans[-1].area_ha
    closing, measured = Ranged.of(members), view.measured_lately
    target = _target(view, until, demand) if measured else None
    surplus_kg = None if target is None else (closing.value - target) * area_ha
    change = Balanced(0, 0, []) if target is None else balanced(view, spans)
    to_feed = offer(max(change.change_kg, 0), settings.feed)
    # Months ahead the range holds almost any target, so the verdict goes by what is likely.
    slack = margin(demand)
    likely = Ranged(closing.value, closing.value - slack, closing.value + slack)
    bare, low = first_bare(view, spans), runs_low(view, spans)
    judged = None if target is None else "short" if low else verdict(likely, target, demand)
    feeding = change.feeding if judged in ("short", "long") else []
    kept_today = _on(view, line, on)
    why = "The last walk is too old" if view.inputs.observations else "No walk has been entered"
    notes = [] if measured else [f"{why}, so every cover is a guess."]
    if rested:
        notes.append(f"Paddocks shut today, but counted as their grass keeps: {listed(rested)}.")
    follows_demand = _target(view, until, demand + 1) != target
    if feeding and feeding[-1].date_to == until and follows_demand:
        notes.append(
            "The target follows the demand for pasture, which supplement lowers. So it takes less "
            "of a change in supplement than the gap in cover suggests."
        )
    notes += land_notes(view, spans) + stock_notes(view, spans)
    if bare:
        notes.append(
            f"Cover falls below the residual before {bare.end.day} {bare.end:%b}. From there on it "
            "is not a forecast: it counts the feed that has to be found."
        )
    return Budget(
        **view.heading,
        **view.weather_note,
        until=until,
        key_date=key_date,
        area_ha=round(area_ha, 2),
        currency=settings.feed.currency,
        verdict=judged,
        opening=periods[0].opening,
        closing=periods[-1].closing,
        low=periods[-1].low,
        high=periods[-1].high,
        target_cover=None if target is None else view.shown(target),
        surplus_kg=None if surplus_kg is None else round(surplus_kg),
        supplement_kg=round(supplement_kg(spans)),
        supplement_change_kg=round(change.change_kg),
        surplus_left_kg=round(change.left_kg),
        feeding=feeding,
        out_of_grass_by=bare.end if bare else None,
        offered_kg=round(to_feed.offered_kg),
        bales=tenths(to_feed.bales),
        cost=round(to_feed.cost, 2),
        chance_short=None if target is None else _chance_short(view, run, target - slack),
        kept_on=view.budget[0].date if view.budget else None,
        above_kept=None
        if kept_today is None
        else view.shown(view.rotation.average_cover.value) - kept_today,
        kept_line=[LinePoint(date=day, cover=view.shown(cover)) for day, cover in line],
        actuals=_actuals(view, line),
        season=None if settings.seasons.planner == "none" else season_plan(view),
        notes=notes,
        periods=periods,
    )


def _reopened(view: View, until: date) -> tuple[View, list[str]]:
    """Return the view without closures that only put a grazing off, and those paddocks' names."""
    inputs, last = view.inputs, until - timedelta(1)
    rests = [span for span in inputs.shut if span.reason in GRASS_KEPT]
    back = {span.paddock_id for span in rests} - set(shut_on(rests, last))
    if not back:
        return view, []
    rows = [c for c in inputs.closures if c.reason not in GRASS_KEPT or c.paddock_id not in back]
    opened = replace(view, inputs=replace(inputs, closures=rows))
    counted = set(view.shut) - set(opened.shut)
    return opened, [paddock.name for paddock in view.paddocks if paddock.id in counted]


def _chance_short(view: View, run: list[tuple[Array, Array]], least: float) -> float:
    """Return the share of members that end under a cover, or run out of grass on the way."""
    closings = np.array([closing for _, closing in run])
    short = (closings[-1] < least) | (closings < bare_cover(view)).any(axis=0)
    return round(float(short.mean()), 2)


def _key_date(view: View) -> tuple[str | None, date]:
    """Return the kept budget's end, or else the next turn of the season that is not too near."""
    seasons, on = view.inputs.settings.seasons, view.inputs.on
    if view.budget and view.budget[-1].date_to > on:
        return "the end of the kept budget", view.budget[-1].date_to
    ends = [] if seasons.planner == "none" else stages(seasons, on)
    far = (each for each in ends if (each.end - on).days >= NEAREST_KEY_DAYS)
    stage = next(far, None)
    return (KEY_DATES[stage.season], stage.end) if stage else (None, on + timedelta(USUAL_DAYS))


def _kept(view: View) -> Figures:
    kept = {
        row.date_from: {n: value for n in FIGURES if (value := getattr(row, n)) is not None}
        for row in view.budget
    }
    return kept | {row.date_to: {} for row in view.budget[-1:]}


def _period(view: View, span: Stretch, opening: Array, members: Array, line: Points) -> Period:
    closing, target = Ranged.of(members), _target(view, span.end, span.demand)
    kept = next((view.shown(cover) for day, cover in line if day == span.end), None)
    return Period(
        date_from=span.start,
        date_to=span.end,
        days=span.days,
        area_ha=round(span.area_ha, 2),
        opening=view.shown(opening.mean()),
        **{name: tenths(np.mean(value)) for name, value in span.rates.items()},
        closing=view.shown(closing.value),
        low=view.shown(closing.low),
        high=view.shown(closing.high),
        target_cover=None if target is None else view.shown(target),
        kept=_on(view, line, span.end) if kept is None else kept,
        entered=span.entered,
    )


def _target(view: View, day: date, demand: float | None) -> float | None:
    """Return a day's target. Mid-season there is none unless stock are at pasture."""
    targets = targets_on(view.inputs.settings, day, demand or 0, closing=True)
    return targets.cover if demand or targets.season else None


def _on(view: View, line: Points, day: date) -> int | None:
    return view.shown(along(line, day)) if line and line[0][0] <= day <= line[-1][0] else None


def _actuals(view: View, line: Points) -> list[Actual]:
    """Return the plain average of each walk that took in most of the farm."""
    since = min([view.inputs.on - timedelta(USUAL_DAYS), *(day for day, _ in line)])
    walks: dict[date, dict[str, float]] = defaultdict(dict)
    for seen in sorted(each for each in view.inputs.observations if each.date >= since):
        walks[seen.date][seen.paddock_id] = seen.value
    actuals, latest = [], dict[str, float]()
    whole = {paddock.id: paddock.area_ha for paddock in view.paddocks}
    for day, walk in walks.items():
        shut = shut_on(view.inputs.shut, day)
        areas = {key: area_ha for key, area_ha in whole.items() if key not in shut} or whole
        # A paddock that comes back has been cut since its last reading.
        latest = {key: cover for key, cover in (latest | walk).items() if key in areas}
        area_ha = sum(areas.values())
        # A farm that is walked in parts gets a figure once the parts add up.
        if walk.keys() & areas and sum(map(areas.__getitem__, latest)) > MOST_OF_THE_FARM * area_ha:
            target = _target(view, day, demand_on(view.mobs, day, area_ha))
            actuals.append(
                Actual(
                    date=day,
                    average_cover=view.shown(plain.average_cover(latest, areas) or 0),
                    kept=_on(view, line, day),
                    target_cover=None if target is None else view.shown(target),
                )
            )
    return actuals
