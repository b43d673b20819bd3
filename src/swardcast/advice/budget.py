"""The feed budget: average cover period by period, to the next key date, against the actuals.

Covers are kg DM/ha to ground, and rates kg DM/ha/d.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from swardcast.advice.budget_results import Actual, Budget, LinePoint, Period
from swardcast.advice.feed import mobs_on, pasture_intake
from swardcast.advice.season_plan import season_plan
from swardcast.advice.seasons import Points, along, stages, targets_on
from swardcast.advice.status import SHORT_DAYS, verdict
from swardcast.advice.supplement import offer
from swardcast.advice.view import View, tenths
from swardcast.errors import InputError
from swardcast.farm.decisions import shut_on
from swardcast.farm.entries import listed
from swardcast.farm.records import BudgetPeriod
from swardcast.twin import plain
from swardcast.twin.estimate import Ranged
from swardcast.twin.members import Array
from swardcast.twin.what_if import growth_ahead

Figures = Mapping[date, Mapping[str, float]]
Cover = TypeVar("Cover", float, Array)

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


def closing_cover(
    opening: Cover,
    days: int,
    *,
    growth: Cover | float,
    intake: float,
    supplement: float = 0.0,
    nitrogen_growth: float = 0.0,
    silage: float = 0.0,
    utilisation: float = 1.0,
) -> Cover:
    """Return the cover at the end of a period. `intake` is the whole, supplement included.

    >>> closing_cover(2300, 31, growth=30, intake=36)
    2114.0
    """
    change: Any = days * (growth + nitrogen_growth - (intake - supplement) / utilisation) - silage
    return opening + change


def budget(view: View, until: date | None = None, entered: Figures | None = None) -> Budget:
    """Return the budget from today up to `until`. `entered` stands in for the kept figures."""
    settings, on = view.inputs.settings, view.inputs.on
    key_date, until = (None, until) if until else _key_date(view)
    view, rested = _reopened(view, until)
    area_ha = sum(paddock.area_ha for paddock in view.in_rotation)
    line = [(row.date_from, row.opening) for row in view.budget[:1]]
    line += [(row.date_to, row.closing) for row in view.budget]
    if entered and max(entered) >= until:
        raise InputError(
            f"The figures from {max(entered)} start after the budget ends, on {until}. "
            "Give a later end with --until."
        )
    periods, members, demand = _periods(view, until, _kept(view) if entered is None else entered)
    periods = [row.model_copy(update={"kept": _on(view, line, row.date_to)}) for row in periods]
    closing, measured = Ranged.of(members), view.measured_lately
    target = _target(view, until, demand) if measured else None
    surplus_kg = None if target is None else (closing.value - target) * area_ha
    to_feed = offer(max(-(surplus_kg or 0), 0) * settings.feed.utilisation, settings.feed)
    # Months ahead the range holds almost any target, so the verdict goes by what is likely.
    likely = Ranged(
        closing.value, *(closing.value + side * SHORT_DAYS * demand for side in (-1, 1))
    )
    kept_today = _on(view, line, on)
    why = "The last walk is too old" if view.inputs.observations else "No walk has been entered"
    notes = [] if measured else [f"{why}, so every cover is a guess."]
    if not mobs_on(view.mobs, on):
        notes.append("No mob has been entered, so nothing is eaten unless you give an intake.")
    if (used := settings.feed.utilisation) < 1:
        notes.append(f"Stock eat {used:.0%} of the grass that they take off, and waste the rest.")
    if rested:
        notes.append(f"Shut today, but counted for the grass that it keeps: {listed(rested)}.")
    if bare := [row for row in periods if row.closing < view.shown(settings.residual_to_ground)]:
        end = bare[0].date_to
        notes.append(
            f"Cover falls below the residual before {end.day} {end:%b}. From there on it is not a "
            "forecast: it counts the feed that has to be found."
        )
    return Budget(
        **view.heading,
        **view.weather_note,
        until=until,
        key_date=key_date,
        area_ha=round(area_ha, 2),
        currency=settings.feed.currency,
        verdict=None if target is None else verdict(likely, target, demand),
        opening=periods[0].opening,
        closing=periods[-1].closing,
        low=periods[-1].low,
        high=periods[-1].high,
        target_cover=None if target is None else view.shown(target),
        surplus_kg=None if surplus_kg is None else round(surplus_kg),
        offered_kg=round(to_feed.offered_kg),
        bales=tenths(to_feed.bales),
        cost=round(to_feed.cost, 2),
        chance_short=None
        if target is None
        else round(float(np.mean(members < target - SHORT_DAYS * demand)), 2),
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
    inputs, still_shut = view.inputs, shut_on(view.inputs.shut, until - timedelta(1))
    back = {key for key, why in view.shut.items() if why in GRASS_KEPT and key not in still_shut}
    if not back:
        return view, []
    closures = [row for row in inputs.closures if row.paddock_id not in back]
    names = [paddock.name for paddock in view.paddocks if paddock.id in back]
    return replace(view, inputs=replace(inputs, closures=closures)), names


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


def _periods(view: View, until: date, entered: Figures) -> tuple[list[Period], Array, float]:
    """Return the periods, each member's closing cover, and the last period's demand."""
    on, rotation = view.inputs.on, view.rotation
    area_ha = sum(paddock.area_ha for paddock in view.in_rotation)
    mobs = [mob for mob in mobs_on(view.mobs, on) if not mob.housed]
    intake = sum(mob.head * mob.intake_kg for mob in mobs) / area_ha
    usual = {"intake": intake, "nitrogen_growth": 0.0, "silage": 0.0}
    usual["supplement"] = intake - sum(map(pasture_intake, mobs)) / area_ha
    days = [on + timedelta(number) for number in range((until - on).days)]
    starts = [day for day in days if day == on or day.day == 1 or day in entered]
    spans = list(pairwise([*starts, until]))
    own = [dict(entered.get(max((d for d in entered if d <= s), default=on), {})) for s in starts]
    for start, figures in zip(starts, own, strict=True):
        if start not in entered:
            figures.pop("silage", None)  # it was cut when its row began

    growth: Array = np.zeros((len(days), 1))
    if not all("growth" in figures for figures in own):
        growth = growth_ahead(view.inputs, view.ensemble, rotation, len(days))
    # The range is the twin's, about the average cover that `status` shows.
    members = rotation.average_members
    members = members + rotation.average_cover.value - members.mean()
    periods, demand, utilisation = [], 0.0, view.inputs.settings.feed.utilisation
    for (start, end), figures in zip(spans, own, strict=True):
        rates: dict[str, Any] = {"growth": growth[(start - on).days : (end - on).days].mean(axis=0)}
        rates |= usual | figures
        opening = members.mean()
        members = closing_cover(members, (end - start).days, **rates, utilisation=utilisation)
        closing, demand = Ranged.of(members), max(rates["intake"] - rates["supplement"], 0)
        target = _target(view, end, demand)
        periods.append(
            Period(
                date_from=start,
                date_to=end,
                days=(end - start).days,
                opening=view.shown(opening),
                **{name: tenths(np.mean(value)) for name, value in rates.items()},
                closing=view.shown(closing.value),
                low=view.shown(closing.low),
                high=view.shown(closing.high),
                target_cover=None if target is None else view.shown(target),
                kept=None,
                entered=list(figures),
            )
        )
    return periods, members, demand


def _target(view: View, day: date, demand: float | None) -> float | None:
    """Return a day's target. Mid-season there is none unless stock are at pasture."""
    targets = targets_on(view.inputs.settings, day, demand or 0)
    return targets.cover if demand or targets.season else None


def _on(view: View, line: Points, day: date) -> int | None:
    return view.shown(along(line, day)) if line and line[0][0] <= day <= line[-1][0] else None


def _actuals(view: View, line: Points) -> list[Actual]:
    """Return the plain average of each walk that took in most of the farm."""
    areas = {paddock.id: paddock.area_ha for paddock in view.in_rotation}
    since = min([view.inputs.on - timedelta(USUAL_DAYS), *(day for day, _ in line)])
    walks: dict[date, dict[str, float]] = defaultdict(dict)
    for seen in sorted(each for each in view.inputs.observations if each.date >= since):
        if seen.paddock_id in areas:
            walks[seen.date][seen.paddock_id] = seen.value
    actuals, covers = [], dict[str, float]()
    for day, walk in walks.items():
        covers |= walk
        # A farm that is walked in parts gets a figure once the parts add up.
        if sum(map(areas.__getitem__, covers)) > MOST_OF_THE_FARM * sum(areas.values()):
            target = _target(view, day, view.demand(day))
            actuals.append(
                Actual(
                    date=day,
                    average_cover=view.shown(plain.average_cover(covers, areas) or 0),
                    kept=_on(view, line, day),
                    target_cover=None if target is None else view.shown(target),
                )
            )
    return actuals
