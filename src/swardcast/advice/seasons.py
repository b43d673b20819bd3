"""The spring and autumn planners' arithmetic, and the targets that hold on a day.

A period includes its start and excludes its end. Covers are kg DM/ha to ground.
"""

from collections.abc import Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Literal, NamedTuple

from swardcast.advice.wedge import target_average_cover
from swardcast.farm.plan_settings import SeasonSettings
from swardcast.farm.settings import Settings

Season = Literal["spring", "autumn", "winter"]
Points = Sequence[tuple[date, float]]

BUILD_UP_DAYS = 50  # over which cover is built for the autumn's last rotation
LEAST_ABOVE_RESIDUAL = 100.0  # keeps the target line falling, whatever covers are entered


class Stage(NamedTuple):
    """A part of the grazing year. `season` is None between spring and autumn."""

    season: Season | None
    start: date
    end: date


class Targets(NamedTuple):
    """The rotation and the average cover to aim for on a day."""

    season: Season | None
    rotation_days: float
    cover: float


def stages(seasons: SeasonSettings, day: date) -> list[Stage]:
    """Return the four parts of the year, starting with the one that holds a day."""
    starts: dict[Season | None, str] = {
        "spring": seasons.spring_start,
        None: seasons.spring_end,
        "autumn": seasons.autumn_start,
        "winter": seasons.autumn_end,
    }
    found, start = [], _next(seasons.spring_start, date(day.year - 1, 1, 1))
    for season, following in pairwise([*starts] * 4):
        found.append(Stage(season, start, start := _next(starts[following], start)))
    return [stage for stage in found if stage.end > day][:4]


def along(points: Points, day: date) -> float:
    """Return the value on a day of the straight lines through some points, level beyond them.

    >>> along([(date(2025, 7, 20), 100), (date(2025, 9, 18), 20)], date(2025, 8, 19))
    60.0
    """
    for (start, first), (end, last) in pairwise(points):
        if start <= day < end:
            return first + (last - first) * (day - start).days / (end - start).days
    return points[0][1] if day < points[0][0] else points[-1][1]


def share_points(seasons: SeasonSettings, stage: Stage) -> Points:
    """Return the share of the farm that an area planner has grazed by each of its days."""
    shares = seasons.spring_shares if stage.season == "spring" else seasons.autumn_shares
    between = sorted((_next(day, stage.start), share) for day, share in shares.items())
    return [(stage.start, 0.0), *between, (stage.end, 1.0)]


def rotation_days(settings: Settings, stage: Stage, day: date) -> float:
    """Return the rotation for a day of a stage: the farm's area over that to graze."""
    seasons, usual = settings.seasons, settings.targets.rotation_days
    if stage.season is None:
        return usual
    if seasons.planner == "area" and stage.season != "winter":
        points = share_points(seasons, stage)
        return 1 / (along(points, day + timedelta(1)) - along(points, day))
    first, last = {
        "spring": (seasons.spring_start_rotation_days, seasons.spring_end_rotation_days or usual),
        "autumn": (usual, seasons.autumn_end_rotation_days),
        "winter": (seasons.autumn_end_rotation_days, seasons.spring_start_rotation_days),
    }[stage.season]
    return along([(stage.start, first), (stage.end, last)], day)


def planned_share(settings: Settings, stage: Stage, day: date) -> float:
    """Return the share of the farm to be grazed from a stage's start up to a day. It may pass 1."""
    days = (stage.start + timedelta(n) for n in range((day - stage.start).days))
    return sum(1 / rotation_days(settings, stage, each) for each in days)


def catch_up_share(points: Points, day: date, grazed_share: float) -> float:
    """Return the share of the farm to graze daily, to be on plan by the next day that counts."""
    goals = [(due, share) for due, share in points if due > day and share > grazed_share]
    return (goals[0][1] - grazed_share) / (goals[0][0] - day).days if goals else 0.0


def targets_on(settings: Settings, day: date, demand: float, *, closing: bool = False) -> Targets:
    """Return a day's targets: a season planner's where one applies, else a steady rotation's.

    A period that is `closing` as the spring planner ends has that planner's last cover to meet.
    """
    seasons, residual = settings.seasons, settings.residual_to_ground
    usual = settings.targets.rotation_days
    steady = target_average_cover(demand, rotation_days=usual, residual=residual)
    stage = stages(seasons, day)[0]
    if closing and stage.season is None:
        stage = stages(seasons, day - timedelta(1))[0]
    if seasons.planner == "none":
        return Targets(None, usual, steady)
    if stage.season is None:
        if seasons.autumn_start_cover is not None:
            peak = seasons.autumn_start_cover + settings.cover.basis_offset
            steady = along([(stage.end - timedelta(BUILD_UP_DAYS), steady), (stage.end, peak)], day)
        return Targets(None, usual, steady)
    covers = {
        "spring": (seasons.spring_start_cover, seasons.spring_end_cover),
        "autumn": (seasons.autumn_start_cover, seasons.autumn_end_cover),
        "winter": (seasons.autumn_end_cover, seasons.spring_start_cover),
    }[stage.season]
    first, last = (steady if c is None else c + settings.cover.basis_offset for c in covers)
    cover = along([(stage.start, first), (stage.end, last)], day)
    cover = max(cover, residual + LEAST_ABOVE_RESIDUAL)
    days = rotation_days(settings, stage, min(day, stage.end - timedelta(1)))
    return Targets(stage.season, days, cover)


def _next(month_day: str, since: date) -> date:
    day = date(since.year, int(month_day[:2]), int(month_day[3:]))
    return day if day >= since else day.replace(year=since.year + 1)
