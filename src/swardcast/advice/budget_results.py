"""What `budget`, the season planners and the year's review return.

Covers are kg DM/ha on the farm's basis, and rates kg DM/ha/d. A period runs from `date_from` up to
but not including `date_to`. `low` to `high` is the 80% range.
"""

import datetime as dt
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from swardcast.advice.results import Part, Result, frame

if TYPE_CHECKING:
    import pandas as pd


class Period(Part):
    """A period of the feed budget. `intake` is the whole intake, and `silage` is kg DM/ha in all.

    `entered` names the figures that are the manager's own. `kept` is the kept budget's closing.
    Its figures are per hectare of `area_ha`, the land then in rotation.
    """

    date_from: dt.date
    date_to: dt.date
    days: int
    area_ha: float
    opening: int
    growth: float
    nitrogen_growth: float
    intake: float
    supplement: float
    silage: float
    closing: int
    low: int
    high: int
    target_cover: int | None
    kept: int | None
    entered: list[str]


class BudgetRation(Part):
    """The supplement eaten per head each day that would balance the budget, and that fed now."""

    mob: str
    kg_per_head: float
    now_kg: float


class BudgetFeeding(Part):
    """The supplement to eat on each day up to `date_to`, in kg DM more (or less) for all the stock.

    `rations` gives that by mob, unless the intake or the supplement was entered as a rate.
    """

    date_from: dt.date
    date_to: dt.date
    daily_change_kg: float
    rations: list[BudgetRation]


class LinePoint(Part):
    """A corner of the kept budget's line."""

    date: dt.date
    cover: int


class Actual(Part):
    """A walk's plain average cover, beside the kept budget and the target on that day."""

    date: dt.date
    average_cover: int
    kept: int | None
    target_cover: int | None


class SeasonWeek(Part):
    """A week of a planner. `planned_ha` and `grazed_ha` are running totals at its end.

    `grazed_ha` is None for a week that has not begun.
    """

    date_from: dt.date
    date_to: dt.date
    rotation_days: int
    area_ha_per_day: float
    planned_ha: float
    grazed_ha: float | None
    target_cover: int | None


class SeasonPlan(Result):
    """The spring or autumn planner that is running, or else the next one.

    A `rotation` planner sets the rotation's length, and an `area` planner the share of the farm
    to be grazed by given days. The figures from `progress` on are None until it starts. They
    count the days before `date`; `area_ha_per_day` is what to graze from now, catch-up included.
    """

    season: Literal["spring", "autumn"]
    planner: Literal["rotation", "area"]
    date_from: dt.date
    date_to: dt.date
    area_ha: float
    progress: Literal["ahead", "on plan", "behind", "no records"] | None
    planned_ha: float | None
    grazed_ha: float | None
    area_ha_per_day: float | None
    week_rows: list[SeasonWeek] = Field(alias="weeks")

    @property
    def weeks(self) -> "pd.DataFrame":
        """One row for each week."""
        return frame(SeasonWeek, self.week_rows)


class Budget(Result):
    """Whether cover will meet its target on `until`, and how it has run against the kept budget.

    `surplus_kg` is for `area_ha`, the land in rotation at the end, and negative in a deficit.
    `supplement_kg` is what the budget has the stock eat. `supplement_change_kg` more, or less if
    negative, would end it on target, but for `surplus_left_kg`. `feeding` says when and how, unless
    the budget is on target. It is short, whatever its end, if grass runs low on the way,
    or stock are `out_of_grass_by` some day.
    `offered_kg`, `bales` and `cost` are the extra supplement that fills a deficit, waste included.
    `above_kept` is today's average cover less the kept line. `season` is the planner that is
    running or comes next.
    """

    until: dt.date
    key_date: str | None
    area_ha: float
    currency: str
    verdict: Literal["short", "on target", "long"] | None
    opening: int
    closing: int
    low: int
    high: int
    target_cover: int | None
    surplus_kg: int | None
    supplement_kg: int
    supplement_change_kg: int
    surplus_left_kg: int
    feeding: list[BudgetFeeding]
    out_of_grass_by: dt.date | None
    offered_kg: int
    bales: float
    cost: float
    chance_short: float | None
    kept_on: dt.date | None
    above_kept: int | None
    kept_line: list[LinePoint]
    actuals: list[Actual]
    season: SeasonPlan | None
    notes: list[str]
    weather: str
    credits: list[str]
    period_rows: list[Period] = Field(alias="periods")

    @property
    def periods(self) -> "pd.DataFrame":
        """One row for each period."""
        return frame(Period, self.period_rows)


class PaddockYear(Part):
    """A paddock's year. `grown` is net growth in kg DM/ha: None if it was never measured.

    `measured_share` is the share of the counted days on which that is the paddock's own growth;
    on the others it is the farm's. `grazings` are recorded, and `suspected_grazings` are not.
    """

    name: str
    area_ha: float
    grown: int | None
    tonnes: float | None
    measured_share: float
    grazings: int
    suspected_grazings: int
    cuts: int
    kg_n_ha: float


class Review(Result):
    """The days after `since`, up to `date`. Growth is counted only on days between two walks."""

    since: dt.date
    days_counted: int
    grown: int | None
    tonnes: float | None
    paddock_rows: list[PaddockYear] = Field(alias="paddocks")

    @property
    def paddocks(self) -> "pd.DataFrame":
        """One row for each paddock, the best grower first."""
        return frame(PaddockYear, self.paddock_rows)
