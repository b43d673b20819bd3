"""The feed budget's periods, and how cover runs through them.

Covers are kg DM/ha to ground, and rates kg DM/ha/d, on the area in rotation in the period.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from swardcast.advice.ground import Ground
from swardcast.advice.land import Land, Return
from swardcast.advice.view import View
from swardcast.twin.members import Array
from swardcast.twin.what_if import growth_ahead

Figures = Mapping[date, Mapping[str, float]]
Cover = TypeVar("Cover", float, Array)


class Stretch(NamedTuple):
    """A period's area and rates, and the paddocks that come `back` as it starts.

    Growth is by member unless it is `entered`. `rations` is each mob's supplement per head.
    """

    start: date
    end: date
    area_ha: float
    back: list[Return]
    rates: dict[str, Any]
    entered: list[str]
    rations: dict[str, float]

    @property
    def days(self) -> int:
        """Its length."""
        return (self.end - self.start).days

    @property
    def demand(self) -> float:
        """The pasture that is eaten."""
        return float(max(self.rates["intake"] - self.rates["supplement"], 0))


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


def stretches(view: View, until: date, entered: Figures) -> list[Stretch]:
    """Return the periods. One starts with each month and entered row, or change of land or feed."""
    on = view.inputs.on
    days = [on + timedelta(number) for number in range((until - on).days)]
    own = [entered.get(max((d for d in entered if d <= day), default=on), {}) for day in days]
    growth: Array = np.zeros((len(days), 1))
    if not all("growth" in figures for figures in own):
        growth = growth_ahead(view.inputs, view.ensemble, view.rotation, len(days))
    likely = np.array([own[n].get("growth", mean) for n, mean in enumerate(growth.mean(axis=1))])
    land, ground = Land(view, len(days)), Ground(view, likely)
    mobs, back = ground.grazing_mobs, land.returns(likely)
    rations = [{mob.mob: ground.supplement_kg(mob, n) for mob in mobs} for n in range(len(days))]

    def is_start(n: int) -> bool:
        moved = (land.in_rotation[n] != land.in_rotation[n - 1]).any()
        return days[n].day == 1 or days[n] in entered or moved or rations[n] != rations[n - 1]

    found = []
    for first, end in pairwise([0, *filter(is_start, range(1, len(days))), len(days)]):
        area_ha, figures = float(land.area_ha[first]), dict(own[first])
        if days[first] not in entered:
            figures.pop("silage", None)  # it was cut when its row began
        usual = {
            "growth": growth[first:end].mean(axis=0),
            "nitrogen_growth": 0.0,
            "intake": sum(mob.head * mob.intake_kg for mob in mobs) / area_ha,
            "supplement": sum(mob.head * rations[first][mob.mob] for mob in mobs) / area_ha,
            "silage": 0.0,
        }
        found.append(
            Stretch(
                start=days[first],
                end=on + timedelta(end),
                area_ha=area_ha,
                back=[each for each in back if each.day == first],
                rates=usual | figures,
                entered=list(figures),
                rations=rations[first],
            )
        )
    return found


def covers(view: View, periods: Sequence[Stretch]) -> Iterator[tuple[Array, Array]]:
    """Yield each period's opening and closing cover, by member."""
    # The range is the twin's, about the average cover that `status` shows.
    closing = view.rotation.average_members
    closing = closing + view.rotation.average_cover.value - closing.mean()
    used = view.inputs.settings.feed.utilisation
    for period in periods:
        brought_kg = sum(each.area_ha * (each.cover - closing) for each in period.back)
        opening = closing + brought_kg / period.area_ha
        closing = closing_cover(opening, period.days, **period.rates, utilisation=used)
        yield opening, closing
