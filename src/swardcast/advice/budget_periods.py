"""The feed budget's periods, and how cover runs through them.

Covers are kg DM/ha to ground, and rates kg DM/ha/d, on the area in rotation in the period.
"""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np

from swardcast.advice.feed import by_name
from swardcast.advice.ground import Ground
from swardcast.advice.land import Land, Leaving, Return
from swardcast.advice.view import View
from swardcast.farm.records import Mob
from swardcast.twin.members import Array

Figures = Mapping[date, Mapping[str, float]]
Cover = TypeVar("Cover", float, Array)


class Stretch(NamedTuple):
    """A period's area and rates, and the paddocks that come `back` or are `gone` as it starts.

    Growth is by member unless it is `entered`. `rations` is the supplement per head of each mob at
    pasture, which is its whole intake if the land is `all_shut`.
    """

    start: date
    end: date
    area_ha: float
    back: list[Return]
    gone: list[Leaving]
    all_shut: bool
    rates: dict[str, Any]
    entered: list[str]
    rations: dict[Mob, float]

    @property
    def days(self) -> int:
        """Its length."""
        return (self.end - self.start).days

    @property
    def demand(self) -> float:
        """The pasture that is eaten."""
        return float(self.rates["intake"] - self.rates["supplement"])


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
        growth = view.growth_for_months(len(days))
    likely = np.array([own[n].get("growth", mean) for n, mean in enumerate(growth.mean(axis=1))])
    land, ground = Land(view, len(days)), Ground(view, likely)
    back, gone, baled_kg = land.returns(likely), land.leavings(), land.baled_kg(likely)
    rations = [
        {
            mob: mob.intake_kg if land.all_shut[n] else ground.supplement_kg(mob, n)
            for mob in by_name(mobs)
        }
        for n, mobs in enumerate(ground.grazing[:-1])
    ]

    moves = {each.day for each in back} | {each.day for each in gone}

    def is_start(n: int) -> bool:
        return days[n].day == 1 or days[n] in entered or n in moves or rations[n] != rations[n - 1]

    found = []
    for first, end in pairwise([0, *filter(is_start, range(1, len(days))), len(days)]):
        area_ha, figures = float(land.area_ha[first]), dict(own[first])
        if days[first] not in entered:
            figures.pop("silage", None)  # it was cut when its row began
        usual = {
            "growth": growth[first:end].mean(axis=0),
            "nitrogen_growth": 0.0,
            "intake": sum(mob.head * mob.intake_kg for mob in rations[first]) / area_ha,
            "supplement": sum(mob.head * kg for mob, kg in rations[first].items()) / area_ha,
            "silage": baled_kg[first:end].sum() / area_ha,
        }
        rates: dict[str, Any] = usual | figures
        rates["supplement"] = min(rates["supplement"], rates["intake"])
        found.append(
            Stretch(
                start=days[first],
                end=on + timedelta(end),
                area_ha=area_ha,
                back=[each for each in back if each.day == first],
                gone=[each for each in gone if each.day == first],
                all_shut=bool(land.all_shut[first]),
                rates=rates,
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
        taken_kg = sum(each.area_ha * each.above for each in period.gone)
        opening = closing + (brought_kg - taken_kg) / period.area_ha
        closing = closing_cover(opening, period.days, **period.rates, utilisation=used)
        yield opening, closing
