"""The farm today: covers with ranges, the wedge, and what to check."""

from datetime import date, timedelta
from typing import Literal

import numpy as np

from swardcast.advice import results
from swardcast.advice.feed import days_ahead
from swardcast.advice.view import Sensed, View, tenths
from swardcast.advice.wedge import Wedge, feed_wedge
from swardcast.farm.records import Observation
from swardcast.twin import plain
from swardcast.twin.ensemble import VERDICTS
from swardcast.twin.estimate import Ranged

MEASURE_NEXT = 5
QUERY_DAYS = 21  # older doubts are past anyone's memory
ON_TARGET_DAYS = 1.0  # a gap of less feed than this is not worth acting on
SHORT_DAYS = 3.0  # a farm this much grazing under target has run short


def status(view: View) -> results.Status:
    """Return the farm's status."""
    estimate, on = view.estimate, view.inputs.on
    average, growth = view.rotation.average_cover, view.rotation.farm_growth
    wedge = todays_wedge(view)
    targets = {bar.paddock: bar.target for bar in wedge.bars}
    # On a day with both, the walk is the reading to show.
    readings = [*sorted(view.inputs.sensed), *sorted(view.inputs.observations)]
    latest = {each.paddock_id: each for each in sorted(readings, key=lambda each: each.date)}
    ends = [(each.date_out, each.paddock_id) for each in view.inputs.grazings]
    ends += [(each.date, each.paddock_id) for each in view.inputs.cuts]
    grazed = {key for day, key in ends if key in latest and day > latest[key].date}
    walks, rows = _walks_behind(view, latest), []
    for index, paddock in enumerate(view.paddocks):
        reading, target = latest.get(paddock.id), targets.get(paddock.id)
        rows.append(
            results.PaddockStatus(
                name=paddock.name,
                area_ha=round(paddock.area_ha, 4),
                cover=view.shown(estimate.cover[index]),
                low=view.shown(estimate.low[index]),
                high=view.shown(estimate.high[index]),
                growth=tenths(estimate.growth[index]),
                last_measured=estimate.measured_on[index],
                last_reading=view.shown(reading.value) if reading else None,
                last_source=reading.source if reading else None,
                target=None if target is None else view.shown(target),
                grazed_chance=round(estimate.grazed_chance[index], 2),
                grazed_since=paddock.id in grazed,
                shut=view.shut.get(paddock.id),
                recent_walk=walks.get(paddock.id),
            )
        )
    worth = view.rotation.worth_measuring(min(view.source_errors.values(), default=0.0))
    ranked = np.argsort(-worth, kind="stable")[:MEASURE_NEXT]
    sensors = [_sensor(view, name, each) for name, each in view.sensors.items() if each.covers]
    return results.Status(
        **view.heading,
        **view.weather_note,
        average_cover=view.shown(average.value),
        average_low=view.shown(average.low),
        average_high=view.shown(average.high),
        unrecorded_grazing=round(view.rotation.unrecorded_grazing),
        growth=tenths(growth.value),
        growth_low=tenths(growth.low),
        growth_high=tenths(growth.high),
        demand=tenths(view.demand(on)),
        area_ha=round(view.area_ha, 2),
        shut_area_ha=round(view.area_ha - view.open_area_ha, 2),
        walk_only=_walk_only(view),
        level_measured=view.level_measured,
        sensors=sensors,
        images_uncalibrated=("images", "uncalibrated") in {(s.sensor, s.standing) for s in sensors},
        feed=feed(view),
        measure_next=[view.in_rotation[row].name for row in ranked],
        suspected_grazings=[
            results.SuspectedGrazing(
                paddock=name,
                date_from=date.fromordinal(check["since"]),
                date_to=date.fromordinal(check["day"]),
                chance=round(float(check["grazed_chance"]), 2),
            )
            for name, check in _recent(view, "grazed")
        ],
        doubtful_readings=[
            results.DoubtfulReading(
                paddock=name,
                date=date.fromordinal(check["day"]),
                reading=view.shown(check["value"]),
                expected=view.shown(check["estimate"]),
            )
            for name, check in _recent(view, "bad")
            # Nobody can correct what a sensor read.
            if view.ensemble.lessons.sources[check["source"]] in view.source_errors
        ],
        history=_history(view),
        paddocks=rows,
    )


def todays_wedge(view: View) -> Wedge:
    """Return the wedge of the paddocks in rotation, to ground, by paddock id."""
    residual, demand = view.inputs.settings.residual_to_ground, view.demand(view.inputs.on)
    areas = {paddock.id: paddock.area_ha for paddock in view.in_rotation}
    # The line passes through the target cover, as that of a steady rotation this long would.
    days = 2 * (view.targets.cover - residual) / demand if view.targets and demand else 0
    wedge = feed_wedge(
        dict(zip(areas, view.rotation.cover.tolist(), strict=True)),
        areas,
        demand or None,
        rotation_days=days,
        residual=residual,
    )
    assert wedge is not None  # a view has paddocks
    return wedge


def verdict(cover: Ranged, target: float, demand: float) -> Literal["short", "on target", "long"]:
    """Judge a cover. Inside its range it is on target, so advice does not flip with a reading."""
    margin = ON_TARGET_DAYS * demand
    short = target > max(cover.high, cover.value + margin)
    long = target < min(cover.low, cover.value - margin)
    return "short" if short else "long" if long else "on target"


def feed(view: View) -> results.Feed | None:
    """Return the wedge's figures, or None with no walk or no stock at pasture."""
    demand = view.demand(view.inputs.on)
    if not demand or not view.targets or not view.inputs.observations:
        return None
    wedge, average, target = todays_wedge(view), view.rotation.average_cover, view.targets.cover
    return results.Feed(
        verdict=verdict(average, target, demand),
        season=view.targets.season,
        residual=view.shown(wedge.residual),
        pre_grazing_target=view.shown(wedge.pre_grazing_target or 0),
        target_cover=view.shown(target),
        surplus_kg=round((average.value - target) * wedge.area_ha),
        surplus_days=tenths((average.value - target) / demand),
        days_ahead=tenths(days_ahead(average.value, view.removal, residual=wedge.residual)),
    )


def _walks_behind(view: View, latest: dict[str, Observation]) -> dict[str, results.WalkReading]:
    """Return the walk readings that still stand, though a sensor has read the paddock since."""
    walks = {
        each.paddock_id: each
        for each in sorted(view.inputs.observations)
        if (latest[each.paddock_id].date - each.date).days <= results.STALE_WALK_DAYS
    }
    removals = [(each.paddock_id, each.date, each.date_out) for each in view.grazings]
    removals += [(each.paddock_id, each.date, each.date) for each in view.inputs.cuts]
    for key, first, last in removals:
        if key in walks and last >= walks[key].date and first <= latest[key].date:
            del walks[key]
    return {
        key: results.WalkReading(date=each.date, cover=view.shown(each.value), source=each.source)
        for key, each in walks.items()
        if each.date < latest[key].date
    }


def _sensor(view: View, name: str, sensed: Sensed) -> results.SensorStatus:
    return results.SensorStatus(
        sensor=name,
        date=sensed.latest[0].date,
        paddocks=len(sensed.last_round & {paddock.id for paddock in view.paddocks}),
        standing=sensed.standing,
        error=round(sensed.error),
    )


def _walk_only(view: View) -> results.WalkOnly | None:
    inputs = view.inputs
    areas = {paddock.id: paddock.area_ha for paddock in view.in_rotation}
    readings = plain.last_two(inputs.observations)
    average = plain.walk_average(readings, areas, inputs.on)
    if average is None:
        return None
    growth = plain.growth_between(
        [each for each in readings if each.date < average.date],
        [each for each in readings if each.date == average.date],
        [*inputs.grazings, *inputs.cuts],
        areas,
    )
    return results.WalkOnly(
        average_cover=view.shown(average.cover),
        date=average.date,
        measured_share=round(average.measured_share, 3),
        known_share=round(average.known_share, 3),
        growth=tenths(growth.growth),
    )


def _recent(view: View, verdict: str) -> list[tuple[str, np.void]]:
    """Return the recent readings that had a verdict, with their paddocks' names."""
    names, checks = {paddock.id: paddock.name for paddock in view.paddocks}, view.checks
    recent = checks["day"] > view.inputs.on.toordinal() - QUERY_DAYS
    chosen = checks[recent & (checks["verdict"] == VERDICTS.index(verdict))]
    return [
        (names[key], check) for check in chosen if (key := check["paddock_id"].decode()) in names
    ]


def _history(view: View) -> list[results.PastDay]:
    """Return the recent days since the first reading."""
    on, history = view.inputs.on, view.rotation.history()
    readings = (*view.inputs.observations, *view.inputs.sensed)
    first = min((each.date for each in readings), default=on)
    days = [on - timedelta(age) for age in reversed(range(len(history)))]
    return [
        results.PastDay(
            date=day,
            average_cover=view.shown(cover),
            growth=tenths(growth),
            demand=tenths(view.demand(day)),
        )
        for day, (cover, growth) in zip(days, history.tolist(), strict=True)
        if day >= first and not np.isnan(cover)
    ]
