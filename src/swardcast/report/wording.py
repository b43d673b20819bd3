"""What the terminal and the page say of a result, in a manager's words."""

import datetime as dt
from collections import defaultdict
from typing import NamedTuple

from swardcast.advice.results import (
    NO_VERDICT_DAYS,
    STALE_WALK_DAYS,
    Forecast,
    PaddockStatus,
    Score,
    SensorStatus,
    Status,
)
from swardcast.farm.entries import listed
from swardcast.report.formats import Units, counted, day

PROBABLE = 0.75
GRAZED_MARK, UNMEASURED_MARK, SHUT_MARK = "*", "?", "\N{DAGGER}"
EATEN_MARK = "\N{DOWNWARDS ARROW}"
ROUGH_MARK = "\N{ALMOST EQUAL TO}"
MARKS = {
    EATEN_MARK: "grazed or cut since its reading",
    GRAZED_MARK: "probably grazed, with no record",
    UNMEASURED_MARK: "never measured",
    SHUT_MARK: "shut",
}
ROUGH_KG_HA = 1000  # a reading with a larger error hardly moves an estimate
MATERIAL_KG_HA = 30  # less unrecorded grazing than this is under a day's feed
MOST_LISTED = 12
# Nobody typed these readings, so they are rounded like estimates.
SENSED = ("satellite", "radar", "photo", "classic photo", "lidar")
SENSOR_WORDS = {"images": "satellite images", "photos": "photos", "lidar": "LiDAR flights"}
EFFECTS = {"helped": "Helped", "unclear": "No clear difference", "harmed": "Did harm"}
STANDINGS = {"calibrated": "", "uncalibrated": "; not calibrated yet", "set aside": "; set aside"}
RANGES = "A range should hold the true figure 8 times in 10."


class Verdict(NamedTuple):
    """A word or two, and the reason."""

    headline: str
    reason: str


class Figure(NamedTuple):
    """One of the farm's main figures. `remark` is in the same unit as `value`."""

    label: str
    value: str
    unit: str
    remark: str


def is_measured(status: Status) -> bool:
    """Return whether any paddock has a reading."""
    return any(row.last_measured for row in status.paddock_rows)


def wedge_order(status: Status) -> list[PaddockStatus]:
    """Return the paddocks by falling cover, shut ones last: by name until one is measured."""
    if not is_measured(status):
        return status.paddock_rows
    return sorted(status.paddock_rows, key=lambda row: (bool(row.shut), -row.cover))


def mark(row: PaddockStatus) -> str:
    """Return the key of `MARKS` that a paddock carries, or ""."""
    if row.shut:
        return SHUT_MARK
    if row.last_measured is None:
        return UNMEASURED_MARK
    if row.grazed_chance >= PROBABLE:
        return GRAZED_MARK
    return EATEN_MARK if row.grazed_since else ""


def marks_used(status: Status) -> dict[str, str]:
    """Return the marks that need explaining."""
    used = set(map(mark, status.paddock_rows))
    return {sign: meaning for sign, meaning in MARKS.items() if sign in used}


def verdict(status: Status) -> Verdict:
    """Return short, on target or long, or else what to enter to find out."""
    units, feed = Units.of(status), status.feed
    mob = "a mob (head and daily intake)"
    if all(row.shut for row in status.paddock_rows):
        return Verdict("All shut", "No paddock is open to stock. Reopen one to get a verdict.")
    if not (measured := status.level_measured):
        wanted = f"a walk and {mob}" if status.demand is None else "a walk"
        meanwhile = (
            f"{ranking} rank the paddocks that they show, but their level is a guess"
            if (ranking := _named(status, "uncalibrated"))
            else "every cover is a guess"
        )
        return Verdict("No walk yet", f"Enter {wanted} to get a verdict. Until then {meanwhile}.")
    if status.demand is None:
        return Verdict("No mob yet", f"Enter {mob} to get demand, a target and a verdict.")
    if feed is None:
        return Verdict(
            "No stock at pasture",
            "Nothing is eating grass today, so there is no target until a mob's record has it out.",
        )
    if (status.date - measured).days > NO_VERDICT_DAYS:
        return Verdict("Walk needed", "The last walk is too old to give a verdict.")
    season = f"{feed.season} " if feed.season else ""
    target = f"the {season}target cover of {units.farm_cover(feed.target_cover)} {units.cover_unit}"
    falling, rising = status.demand > status.growth_high, status.demand < status.growth_low
    trend = " Cover is falling." if falling else " Cover is rising." if rising else ""
    if feed.verdict == "on target":
        return Verdict("On target", f"No clear surplus or deficit against {target}.{trend}")
    return Verdict(
        feed.verdict.capitalize(),
        f"About {units.feed(abs(feed.surplus_kg))}, or {counted(abs(feed.surplus_days), 'day')} "
        f"of grazing, {'under' if feed.verdict == 'short' else 'over'} {target}.{trend}",
    )


def figures(status: Status) -> list[Figure]:
    """Return average cover beside the hand calculation, and growth beside demand."""
    units, walk, feed = Units.of(status), status.walk_only, status.feed
    cover_range = f"range {units.farm_cover(status.average_low, status.average_high)}"
    growth_range = f"range {units.whole(status.growth_low, status.growth_high)}"
    found = [
        Figure(
            "Average cover", units.farm_cover(status.average_cover), units.cover_unit, cover_range
        )
    ]
    if walk:
        remark = f"{day(walk.date, status.date)}, {walk.measured_share:.0%} of area"
        if walk.known_share > walk.measured_share:
            remark += ", and earlier"
        found.append(
            Figure("Walk only", units.farm_cover(walk.average_cover), units.cover_unit, remark)
        )
        if walk.growth is not None:
            growth_range += f"; walk only {units.whole(walk.growth)}"
    found.append(
        Figure("Growth this week", units.whole(status.growth), units.rate_unit, growth_range)
    )
    if status.demand is not None:
        remark = balance(units, status.growth, status.demand)
        if feed:
            remark += f"; grass for {counted(feed.days_ahead, 'day')}"
        found.append(Figure("Demand", units.whole(status.demand), units.rate_unit, remark))
    return found


def balance(units: Units, growth: float, demand: float) -> str:
    """Say how demand stands to growth, by the figures as they are shown.

    >>> balance(Units("ground"), growth=47.6, demand=54.4)
    '6 above growth'
    """
    gap = int(units.whole(demand)) - int(units.whole(growth))
    return f"{abs(gap)} {'above' if gap > 0 else 'below'} growth" if gap else "equal to growth"


def reading(row: PaddockStatus, units: Units, today: dt.date) -> tuple[str, str]:
    """Return a paddock's last reading, and when and how it was taken.

    The manager's own recent reading is not pushed out by a sensor's rougher one.
    """
    if walk := row.recent_walk:
        return units.whole(walk.cover), f"{day(walk.date, today)} {walk.source}"
    if row.last_measured is None:
        return "", MARKS[UNMEASURED_MARK]
    if row.last_reading is None:
        return "", f"{day(row.last_measured, today)}, old fences"
    value, source = units.whole(row.last_reading), (row.last_source or "").removeprefix("classic ")
    if _shows_sensor(row):
        value = ROUGH_MARK + units.cover(row.last_reading)
    return value, f"{day(row.last_measured, today)} {source}"


def table_marks(status: Status) -> dict[str, str]:
    """Return the marks that need explaining in a table with readings."""
    rough = any(map(_shows_sensor, status.paddock_rows))
    return marks_used(status) | ({ROUGH_MARK: "a sensor's rough reading"} if rough else {})


def _shows_sensor(row: PaddockStatus) -> bool:
    return row.last_source in SENSED and not row.recent_walk


def measured_by(status: Status) -> str:
    """Say what has measured the farm lately, or "" if it has only walks."""
    told = [
        f"{SENSOR_WORDS[each.sensor]} of {counted(each.paddocks, 'paddock')}, to "
        f"{day(each.date, status.date)}{_weight(each)}"
        for each in status.sensors
    ]
    if not told:
        return ""
    walk = status.walk_only
    return (
        "; ".join([f"Walks, to {day(walk.date, status.date)}" if walk else "No walk", *told]) + "."
    )


def _weight(sensor: SensorStatus) -> str:
    if sensor.standing == "set aside":
        return " (set aside)"
    rough = sensor.standing == "calibrated" and sensor.error > ROUGH_KG_HA
    return " (too rough to count for much)" if rough else ""


def sensors_added(score: Score) -> list[list[str]]:
    """Return a table of what images, photos and flights each did: headings, then rows."""
    units = Units.of(score)
    return [
        ["Source", "Miss with", "Miss without", "Own error", "So far"],
        *(
            [
                _sentence(SENSOR_WORDS[each.sensor]),
                units.whole(each.with_it.rmse),
                units.whole(each.without_it.rmse),
                units.cover(each.error),
                EFFECTS[each.effect] + STANDINGS[each.standing],
            ]
            for each in score.sensors
        ),
    ]


def sensors_note(score: Score) -> str:
    """Explain that table."""
    text = (
        "The misses are those on the walks since that source's first reading. "
        "Own error is how far one of its readings is now taken to be out: the larger it is, the "
        "less the source counts."
    )
    if score.images:
        used = "radar" in score.images.observations
        text += f" Radar {'was used in cloudy spells' if used else 'has not been used'}."
    return text


def _named(status: Status, standing: str) -> str:
    """Return the sensors of a standing that are still in use."""
    names = [
        SENSOR_WORDS[each.sensor]
        for each in status.sensors
        if each.standing == standing and (status.date - each.date).days <= NO_VERDICT_DAYS
    ]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def checks(status: Status, most: int = MOST_LISTED) -> list[tuple[str, str]]:
    """Return what the manager should do or confirm, as labels and sentences.

    A list is cut after `most` entries, newest first.
    """
    units, walk = Units.of(status), status.walk_only
    found = [("Measure next", f"{', '.join(status.measure_next)}.")]
    if walk and (age := (status.date - walk.date).days) > STALE_WALK_DAYS:
        found.append(("Old walk", f"The last one was {age} days ago, so the ranges are wide."))
    if walk and (names := _named(status, "uncalibrated")):
        text = "only rank paddocks so far. Walk the same paddocks within a few days of them."
        found.append(("Not calibrated", f"{_sentence(names)} {text}"))
    if names := _named(status, "set aside"):
        text = (
            "do not agree with the walks, and are not used until they do. Check their dates and "
            "paddocks, and any change of equipment."
        )
        found.append(("Set aside", f"{_sentence(names)} {text}"))
    if shut := [f"{row.name} ({row.shut})" for row in status.paddock_rows if row.shut]:
        area = f"{units.area(status.shut_area_ha)} {units.area_unit}"
        found.append(("Shut", f"{listed(shut, most)}: {area}, left out of cover and demand."))
    if status.suspected_grazings:
        found.append(("Suspected grazings", f"{_suspected(status, most)}. Record the real ones."))
    if status.doubtful_readings:
        doubts = [
            f"{each.paddock} read {units.whole(each.reading)} on {day(each.date, status.date)} "
            f"(about {units.cover(each.expected)} expected)"
            for each in sorted(status.doubtful_readings, key=lambda each: each.date, reverse=True)
        ]
        text = f"{listed(doubts, most // 3)}, in {units.cover_unit}."
        found.append(("Doubtful readings", f"{text} Set aside: correct, or measure again."))
    if walk and status.unrecorded_grazing >= MATERIAL_KG_HA:
        text = (
            f"Average cover is {units.farm_cover(status.unrecorded_grazing)} {units.mass_unit} "
            "below the paddocks' mean, for grass eaten since the walk. Record grazings to "
            "show where."
        )
        found.append(("Unrecorded grazing", text))
    return found


def _suspected(status: Status, most: int) -> str:
    newest = sorted(status.suspected_grazings, key=lambda each: each.date_to, reverse=True)
    by_span = defaultdict(list)
    for each in newest[:most]:
        span = f"{day(each.date_from, status.date)} to {day(each.date_to, status.date)}"
        by_span[span].append(each.paddock)
    rest = [f"and {len(newest) - most} more"] if newest[most:] else []
    return "; ".join([*(f"{', '.join(names)} ({span})" for span, names in by_span.items()), *rest])


def outlook(forecast: Forecast) -> str:
    """Say where average cover is heading, and what that assumes."""
    if forecast.last_measured is None:
        return (
            "There is no outlook for cover until a walk is entered: the covers shown are a guess."
        )
    units, last = Units.of(forecast), forecast.day_rows[-1]
    text = (
        f"By {day(last.date, forecast.date)}, average cover should be about "
        f"{units.farm_cover(last.average_cover)} {units.cover_unit} "
        f"(range {units.farm_cover(last.low, last.high)})"
    )
    if forecast.demand and forecast.target_cover is not None:
        text += f", against a target of {units.farm_cover(forecast.target_cover)}."
        bare = [row.date for row in forecast.day_rows if row.average_cover < forecast.residual]
        if bare:
            text += (
                f" It is below the residual on {day(bare[0], forecast.date)}: "
                "the stock will need other feed."
            )
    else:
        text += "." if forecast.demand else ", if nothing is grazed."
    return text
