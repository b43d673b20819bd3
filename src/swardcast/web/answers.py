"""What the pages and the JSON ask of a farm. Each is worked out once for a version of it."""

import datetime as dt
from collections.abc import Callable
from functools import partial
from importlib import import_module

from swardcast.advice.budget_results import Budget, Review
from swardcast.advice.history import Histories
from swardcast.advice.nitrogen_results import NitrogenAdvice
from swardcast.advice.plan_results import Plan
from swardcast.advice.results import Forecast, Score, Status
from swardcast.api import history
from swardcast.api.report import OUTLOOK_DAYS
from swardcast.web.farms import ServedFarm

PLAN_DAYS = 7


def status(served: ServedFarm) -> Status:
    """Return today's status."""
    return served.kept("status", served.farm.status)


def forecast(served: ServedFarm) -> Forecast:
    """Return the outlook."""
    return served.kept("forecast", lambda: served.farm.forecast(days=OUTLOOK_DAYS))


def plan(served: ServedFarm, days: int = PLAN_DAYS) -> Plan:
    """Return the plan from today."""
    return served.kept(("plan", days), lambda: served.farm.plan(days=days))


def budget(served: ServedFarm, until: dt.date | None = None) -> Budget:
    """Return the feed budget."""
    return served.kept(("budget", until), lambda: served.farm.budget(until=until))


def review(served: ServedFarm, since: dt.date | None = None) -> Review:
    """Return the year's review."""
    return served.kept(("review", since), lambda: served.farm.review(since=since))


def nitrogen(served: ServedFarm) -> NitrogenAdvice:
    """Return today's nitrogen advice."""
    return served.kept("nitrogen", served.farm.nitrogen)


def score_summary(served: ServedFarm) -> Score:
    """Return the score without its single readings, which would fill the memory."""
    return served.kept("score", lambda: served.farm.score().model_copy(update={"reading_rows": []}))


def histories(served: ServedFarm) -> Histories:
    """Return every paddock's past."""
    folder = served.farm.folder
    return served.kept("histories", lambda: history.histories(folder, folder.day(None)))


def image_dates(served: ServedFarm) -> dict[str, list[dt.date]]:
    """Return the days of each paddock's latest clear images."""
    folder = served.farm.folder
    return served.kept("images", lambda: history.image_dates(folder, folder.day(None)))


def warm_up() -> None:
    """Load the twin, and compile its growth model if this is the first run."""
    from swardcast.growth.kernel import kernel

    import_module("swardcast.api.view")
    kernel()


# After `status`, in the order that a manager is likely to want them.
AHEAD_OF_TIME: list[Callable[[ServedFarm], object]] = [
    *(forecast, plan, histories, image_dates, nitrogen, budget, review),
    *(partial(plan, days=days) for days in (14, 21, 28)),
    score_summary,
]
