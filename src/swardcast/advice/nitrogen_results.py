"""What `nitrogen` returns.

Rates and limits are kg N/ha, a response is kg DM per kg N, and feed is kg DM. A `_low` to `_high`
is the 80% range. What is unknown is None.
"""

import datetime as dt
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from swardcast.advice.results import Part, Result, frame

if TYPE_CHECKING:
    import pandas as pd

Cause = Literal[
    "deficit",
    "silage",
    "closed period",
    "paddock limit",
    "farm limit",
    "shut",
    "dressed lately",
    "no walk",
    "no mob",
    "no stock out",
    "frozen",
    "cold",
    "waterlogged",
    "heavy rain",
    "dry",
    "being grazed",
    "graze first",
    "clover",
    "no deficit",
    "too late",
    "too dear",
    "barely pays",
    "deficit met",
    "too risky",
]
LEGAL_CAUSES = ("closed period", "paddock limit", "farm limit")


class Worth(Part):
    """What a dressing would grow, and what that grass would cost.

    Nine tenths of the response has grown by `arrives_by`. `feed_cost` is per kg DM eaten, if all of
    the grass is needed; it is None at a response of next to nothing. `chance_pays` allows for the
    grass not being needed too, and is None where the need is unknown.
    """

    response: float
    response_low: float
    response_high: float
    arrives_by: dt.date
    feed_cost: float | None
    feed_cost_low: float | None
    feed_cost_high: float | None
    break_even_response: float | None
    chance_pays: float | None


class Dressing(Part):
    """A paddock's advice: `kg_n_ha` is 0 for none. `reason` is `cause` in a farmer's words.

    It can be spread from `spread_on` to `spread_by`. `ask_again` is when a passing cause should
    have gone. `cost` is for the whole paddock. `room_kg_n_ha` is under the paddock's own limit,
    before this dressing: None with no such limit, or no fertiliser records.
    """

    name: str
    area_ha: float
    kg_n_ha: float
    reason: str
    cause: Cause
    spread_on: dt.date | None
    spread_by: dt.date | None
    ask_again: dt.date | None
    product_kg_ha: float
    cost: float
    tried_kg_n_ha: float
    clover_share: float
    last_dressed: dt.date | None
    counted_kg_n_ha: float | None
    room_kg_n_ha: float | None


class PaddockNitrogen(Worth, Dressing):
    """A paddock's advice and its worth. Where none is advised, that is at `tried_kg_n_ha`."""


class Need(Part):
    """The feed that would have to be bought by `until` to hold target cover, with no nitrogen.

    That includes any supplement that is fed now: the mobs' rations and pins come to
    `supplement_kg` eaten by then. More likely than not, it starts by `starts`.
    """

    until: dt.date
    deficit_kg: int
    deficit_low: int
    deficit_high: int
    starts: dt.date | None
    supplement_kg: int = 0


class Law(Part):
    """The rule that the advice keeps to, and the farm's average against it before this advice.

    `assumed` holds "limit" or "closed" where that is a precaution, and not the farm's own law.
    The closed period is a month and day, both ends included.
    """

    name: str
    year_from: dt.date
    year_to: dt.date
    limit_kg_n_ha: float | None
    limit_per: str
    limit_counts: str
    counted_kg_n_ha: float | None
    room_kg_n_ha: float | None
    closed_from: str | None
    closed_to: str | None
    assumed: list[str]
    remark: str
    checked: dt.date
    unconfirmed: list[str]
    sources: list[str]


class NitrogenAdvice(Result):
    """The day's advice. `worth` is for the paddocks to spread, or with none, for the whole farm.

    `margin` is the expected saving less the `cost`. `bought_feed_cost` is per kg DM eaten.
    `guide_response` and `guide_extra_14_days` [kg DM/ha] are the hand calculation from DairyNZ's
    table, at the same paddocks' growth and rate. `method` gave the response: "twin", "metamodel",
    or "twin, since" and why the farm's metamodel was not used.
    """

    spread: bool
    cause: Cause
    reason: str
    ask_again: dt.date | None
    currency: str
    product: str
    area_ha: float
    kg_n: float
    product_kg: float
    cost: float
    margin: float
    worth: Worth
    least_chance: float
    bought_feed_cost: float
    guide_response: float
    guide_extra_14_days: int
    method: str
    need: Need | None
    silage_wanted_kg: float
    soil_temperature_c: float
    law: Law
    notes: list[str]
    weather: str
    credits: list[str]
    paddock_rows: list[PaddockNitrogen] = Field(alias="paddocks")

    @property
    def paddocks(self) -> "pd.DataFrame":
        """One row for each paddock, in order of name."""
        return frame(PaddockNitrogen, self.paddock_rows)
