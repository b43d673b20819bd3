"""What `status`, `forecast` and `score` return.

Covers are kg DM/ha on the farm's basis, growth and demand kg DM/ha/d, and `low` to `high` is the
80% range. What is unknown is None.
"""

import datetime as dt
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    import pandas as pd

    from swardcast.farm.settings import Settings

# An uncalibrated sensor only ranks paddocks. One that is set aside is not used at all.
Standing = Literal["calibrated", "uncalibrated", "set aside"]
STALE_WALK_DAYS = 14
NO_VERDICT_DAYS = 42  # by then the range is so wide that any farm would be on target


class Part(BaseModel):
    """A piece of a result. `model_dump_json()` gives what `--json` prints."""

    model_config = ConfigDict(
        frozen=True, serialize_by_alias=True, validate_by_name=True, defer_build=True
    )


def frame(kind: type[Part], rows: Sequence[Part]) -> "pd.DataFrame":
    """Return some parts as a table."""
    import pandas as pd

    return pd.DataFrame([dict(row) for row in rows], columns=list(kind.model_fields))


class Result(Part):
    """Which farm and day a result is for. `units` is only how the farm likes it shown."""

    farm: str
    date: dt.date
    basis: str
    units: Literal["metric", "imperial"]


def heading_of(farm: str, day: dt.date, settings: "Settings") -> dict[str, Any]:
    """Return the fields that every result begins with."""
    return {"farm": farm, "date": day, "basis": settings.cover.basis, "units": settings.units}


class WalkReading(Part):
    """A paddock's reading on a walk."""

    date: dt.date
    cover: int
    source: str


class PaddockStatus(Part):
    """One paddock. `grazed_chance` is that of an unrecorded grazing or cut since its last record.

    `grazed_since` says that a recorded one has ended or is going on since its last reading.
    `shut` says why it is out of the rotation. It then has no `target`.
    `recent_walk` is given where the last reading is a sensor's, and a walk came in the 14 days
    before it with no grazing or cut between.
    """

    name: str
    area_ha: float
    cover: int
    low: int
    high: int
    growth: float
    last_measured: dt.date | None
    last_reading: int | None
    last_source: str | None
    target: int | None
    grazed_chance: float
    grazed_since: bool = False
    shut: str | None = None
    recent_walk: WalkReading | None = None


class WalkOnly(Part):
    """The hand calculation: each paddock's latest reading, carried forward as it stands."""

    average_cover: int
    date: dt.date
    measured_share: float
    known_share: float
    growth: float | None


class SensorStatus(Part):
    """The last day of images, photos or lidar, and the paddocks seen in the fortnight to it.

    `error` is how far one of that day's readings is taken to be out.
    """

    sensor: str
    date: dt.date
    paddocks: int
    standing: Standing
    error: int = 0


class Feed(Part):
    """The wedge's figures. `surplus_kg` is negative in a deficit.

    `season` names the planner that the targets come from. It is None in a steady rotation.
    """

    verdict: Literal["short", "on target", "long"]
    residual: int
    pre_grazing_target: int
    target_cover: int
    surplus_kg: int
    surplus_days: float
    days_ahead: float
    season: Literal["spring", "autumn", "winter"] | None = None


class SuspectedGrazing(Part):
    """A fall in cover between two readings that no record explains."""

    paddock: str
    date_from: dt.date
    date_to: dt.date
    chance: float


class DoubtfulReading(Part):
    """A reading that the twin set aside."""

    paddock: str
    date: dt.date
    reading: int
    expected: int


class PastDay(Part):
    """The farm's figures as they were estimated on an earlier day."""

    date: dt.date
    average_cover: int
    growth: float
    demand: float | None


class Status(Result):
    """The farm on one day.

    `average_cover` is the area-weighted mean of the paddocks' covers, less `unrecorded_grazing`:
    what stock have eaten since the last readings, from paddocks that cannot yet be named.
    `feed` is None while no stock are known to be at pasture. Average cover, growth and demand leave
    out shut paddocks, whose `shut_area_ha` is part of `area_ha`. `sensors` are the farm's
    other ways of measuring. While `images_uncalibrated`, its images rank its paddocks, but only
    walks set the level. `level_measured` is the last day on which a reading told how much grass
    the farm has, not only where. Six weeks after it, the verdict in `feed` means nothing.
    """

    average_cover: int
    average_low: int
    average_high: int
    unrecorded_grazing: int
    growth: float
    growth_low: float
    growth_high: float
    demand: float | None
    area_ha: float
    shut_area_ha: float = 0.0
    walk_only: WalkOnly | None
    level_measured: dt.date | None = None
    sensors: list[SensorStatus] = []
    images_uncalibrated: bool = False
    feed: Feed | None
    measure_next: list[str]
    suspected_grazings: list[SuspectedGrazing]
    doubtful_readings: list[DoubtfulReading]
    weather: str
    credits: list[str]
    history: list[PastDay]
    paddock_rows: list[PaddockStatus] = Field(alias="paddocks")

    @property
    def paddocks(self) -> "pd.DataFrame":
        """One row for each paddock, in order of name."""
        return frame(PaddockStatus, self.paddock_rows)


class DayForecast(Part):
    """The farm on a day ahead, with each day's demand eaten."""

    date: dt.date
    average_cover: int
    low: int
    high: int
    growth: float
    growth_low: float
    growth_high: float
    demand: float | None


class PaddockForecast(Part):
    """A paddock on the last day ahead, if no new grazing starts in it."""

    name: str
    area_ha: float
    cover: int
    low: int
    high: int
    growth: float


class Forecast(Result):
    """The days after `date`. `growth` and `demand` are the means over all of them.

    `last_measured` is the day of the farm's latest reading.
    """

    growth: float
    growth_low: float
    growth_high: float
    demand: float | None
    target_cover: int | None
    residual: int
    last_measured: dt.date | None
    weather: str
    credits: list[str]
    day_rows: list[DayForecast] = Field(alias="days")
    paddock_rows: list[PaddockForecast] = Field(alias="paddocks")

    @property
    def days(self) -> "pd.DataFrame":
        """One row for each day ahead."""
        return frame(DayForecast, self.day_rows)

    @property
    def paddocks(self) -> "pd.DataFrame":
        """One row for each paddock, in order of name."""
        return frame(PaddockForecast, self.paddock_rows)


class Errors(Part):
    """Predictions less readings. Only the twin has a range, and so a `coverage`."""

    bias: int
    rmse: int
    coverage: float | None = None


class Comparison(Part):
    """The twin and the plain methods on the same readings."""

    readings: int
    twin: Errors
    last_reading: Errors
    last_reading_plus_growth: Errors
    last_reading_plus_growth_reset: Errors


class WalkScore(Comparison):
    """One day's readings."""

    date: dt.date


class ScoredReading(Part):
    """A reading beside what was expected of it. Its range includes the meter's error."""

    date: dt.date
    paddock: str
    source: str
    reading: int
    estimate: int
    low: int
    high: int
    earlier_date: dt.date
    grazed_between: bool
    last_reading: int
    last_reading_plus_growth: int
    last_reading_plus_growth_reset: int


class SensorScore(Part):
    """The twin with and without images, photos or lidar, on the readings after their first.

    `observations` counts the covers that they gave, by source. `error` is how far the twin now
    expects one of those to be out, from their record against walks: the larger, the less weight.
    `effect` is "unclear" unless the gain or loss stands out from walk to walk.
    """

    sensor: str
    readings: int
    with_it: Errors
    without_it: Errors
    observations: dict[str, int]
    error: int
    effect: Literal["helped", "unclear", "harmed"]
    standing: Standing


class ImageScore(Part):
    """The twin with and without the farm's images, on the readings that followed the first one.

    `observations` counts what the twin was given by each source, satellite or radar.
    """

    readings: int
    with_images: Errors
    without_images: Errors
    observations: dict[str, int]


class Score(Result):
    """Each reading that follows another in its paddock, against the estimate made before it.

    `ungrazed` keeps the readings with no recorded grazing or cut since the one before.
    `source_errors` is the error that the twin has learnt for each source at a cover of 2,500.
    Only walks are scored. `sensors` says what each other way of measuring did for those
    estimates, and `images` repeats that of the satellites.
    """

    overall: Comparison | None
    ungrazed: Comparison | None
    source_errors: dict[str, int]
    sensors: list[SensorScore] = []
    images: ImageScore | None = None
    walks: list[WalkScore]
    reading_rows: list[ScoredReading] = Field(alias="readings")

    @property
    def readings(self) -> "pd.DataFrame":
        """One row for each scored reading."""
        return frame(ScoredReading, self.reading_rows)
