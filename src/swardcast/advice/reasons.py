"""Why the plan says what it says. No sentence here has a unit, so each suits every farm."""

from collections.abc import Sequence
from typing import Any

from swardcast.advice.balance import WEEK
from swardcast.advice.plan_results import Baling, MobDay, Supplement, Verdict
from swardcast.advice.results import STALE_WALK_DAYS
from swardcast.advice.schedule import Schedule
from swardcast.advice.seasons import Targets
from swardcast.advice.view import View

FEWEST_LEAVES = 2.0
NEAR_USUAL = 0.15  # of the rotation

SUPPLEMENT = {
    "steady": "As they are fed now.",
    "pinned": "Your choice.",
    "housed": "They are housed.",
    "rebuild": "Cover is under target, and growth alone will not rebuild it in two weeks.",
    "falling": "Growth will not meet demand, so cover would fall.",
    "rotation": "The rotation leaves too little grass a day, and bigger breaks would cost growth.",
    "surplus": "There is grass to spare, and it is the cheaper feed.",
    "no grass": "The paddocks open to them hold too little grass.",
}
BALING = {
    "plan": "It is surplus: cover stays above target for two weeks after the cut.",
    "pinned": "Your choice.",
    "shut": "It is shut for silage until that day.",
}
_NOTHING_TO_PLAN = {
    "no walk": "Enter a walk to get a plan. Until then every cover is a guess.",
    "no mob": "Enter a mob (head and daily intake) to get a plan.",
    "no stock out": "No stock are eating pasture today. A mob's record says when it goes out.",
    "all shut": "No paddock is open today, so the stock need other feed.",
}
_CARRY_ON = {
    "short": "Cover is under target, but growth should rebuild it if the rotation is held.",
    "on target": "Cover is on target, and nothing needs changing this week.",
    "long": "Cover is over target, but not by enough to spare a paddock and keep a reserve.",
}


def headline(
    verdict: Verdict,
    schedule: Schedule,
    supplements: Sequence[Supplement],
    balings: Sequence[Baling],
) -> tuple[Any, str]:
    """Return the one thing to do this week, and why."""
    end = schedule.ground.date(WEEK)
    changes = [row for row in supplements if row.date_from < end and not row.pinned]
    more = [row for row in changes if row.kg_per_head > row.recorded_kg]
    less = [row for row in changes if row.kg_per_head < row.recorded_kg]
    cuts = [row for row in balings if row.date < end and row.source == "plan"]
    if verdict == "no stock out" and schedule.rations:
        return "none", "No stock are out yet. Their moves start on the day that you entered."
    if verdict not in _CARRY_ON:
        return "feed more" if more else "none", _NOTHING_TO_PLAN[verdict]
    for action, rows in ("feed more", more), ("bale", cuts), ("feed less", less):
        if rows:
            return action, rows[0].reason
    if any(day < WEEK for _, day in schedule.ground.pinned_supplement):
        return "carry on", "Supplement is as you pinned it. See where that takes cover."
    if verdict == "long" and any(row.kg_per_head for row in changes):
        return "carry on", "Cover is over target, but has too little in reserve to feed less."
    return "carry on", _CARRY_ON[verdict]


def move(source: str, leaves: float | None) -> str:
    """Return why a mob goes to a paddock."""
    why = {"plan": "Highest cover", "pinned": "Your choice", "recorded": "They are there now"}[
        source
    ]
    early = leaves is not None and leaves < FEWEST_LEAVES
    return f"{why}, but under two leaves." if early else f"{why}."


def rotation(days: float, targets: Targets, *, pinned: bool) -> str:
    """Return why the rotation is as long as it is."""
    usual = f"the {targets.season} planner's" if targets.season else "the usual"
    if pinned:
        return "Your choice."
    if abs(days / targets.rotation_days - 1) <= NEAR_USUAL:
        return f"About {usual}."
    if days > targets.rotation_days:
        return f"Slower than {usual}: this area holds all the grass that the mobs are to eat."
    return f"Faster than {usual}: the paddocks are light, so each day takes more ground."


def notes(
    view: View,
    mob_days: Sequence[MobDay],
    supplements: Sequence[Supplement],
    balings: Sequence[Baling],
) -> list[str]:
    """Return what the manager should know before acting on the plan."""
    hungry = dict.fromkeys(row.mob for row in mob_days if row.unfed_kg > 0.05 * row.pasture_kg)
    found = [f"{mob} will be underfed: the pinned supplement leaves a gap." for mob in hungry]
    pinned = any(row.pinned and row.kg_per_head for row in supplements)
    if pinned and any(row.source == "plan" for row in balings):
        found.append(
            "The pinned supplement adds to the surplus. Feeding less costs less than baling."
        )
    check = " Check each paddock before you open it." if mob_days else ""
    return found + [text + check for text in walk_notes(view)]


def walk_notes(view: View) -> list[str]:
    """Return the age of the last walk, if it is old."""
    walked = max((each.date for each in view.inputs.observations), default=view.inputs.on)
    age = (view.inputs.on - walked).days
    return [f"The last walk was {age} days ago."] if age > STALE_WALK_DAYS else []
