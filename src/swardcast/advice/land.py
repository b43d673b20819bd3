"""The land in rotation over the months ahead, as paddocks are shut and come back.

Days count from today, 0, and paddocks are rows in order of name. Covers are kg DM/ha to ground.
"""

from datetime import timedelta
from typing import NamedTuple

import numpy as np

from swardcast.advice.ground import Ground
from swardcast.advice.view import View
from swardcast.farm.decisions import shut_on
from swardcast.twin.members import Array

GRASS_LOST = ("crop", "resowing")  # closures that leave nothing above the residual


class Return(NamedTuple):
    """A paddock on its first day back in the rotation."""

    day: int
    name: str
    area_ha: float
    cover: float
    cut: bool


class Leaving(NamedTuple):
    """A paddock on its first day out of the rotation, and how far it is above average cover."""

    day: int
    area_ha: float
    above: float


class Land:
    """The area in rotation on each day: that of the open paddocks, or of all if none is."""

    def __init__(self, view: View, days: int) -> None:
        self._view, inputs = view, view.inputs
        shut = [shut_on(inputs.shut, inputs.on + timedelta(day)) for day in range(days)]
        self._why = np.array([[today.get(each.id, "") for each in view.paddocks] for today in shut])
        self._open = self._why == ""
        self.all_shut = ~self._open.any(axis=1)
        in_rotation = self._open | self.all_shut[:, None]
        self.area_ha: Array = in_rotation @ np.array([each.area_ha for each in view.paddocks])

    def returns(self, growth: Array) -> list[Return]:
        """Return the paddocks that come back, given the farm's growth on each day.

        Silage is cut when the plan would cut it.
        """
        ground, found = Ground(self._view, growth), []
        for before, row in np.argwhere(self._open[1:] & ~self._open[:-1]).tolist():
            day, paddock = before + 1, self._view.paddocks[row]
            left = int(np.flatnonzero(self._open[:day, row]).max(initial=-1)) + 1
            cover = self._view.rotation.average_cover.value + self._above(row, left)
            cuts = {each.day for each in ground.mowings if each.row == row}
            for away in range(left, day):
                if away in cuts:
                    cover = min(cover, ground.cutting_residual)
                cover += growth[away]
                if self._why[away, row] in GRASS_LOST:
                    cover = ground.residual
            cut = not cuts.isdisjoint(range(left, day))
            found.append(Return(day, paddock.name, paddock.area_ha, float(cover), cut))
        return found

    def leavings(self) -> list[Leaving]:
        """Return the paddocks that are shut after today."""
        return [
            Leaving(before + 1, self._view.paddocks[row].area_ha, self._above(row, before + 1))
            for before, row in np.argwhere(self._open[:-1] & ~self._open[1:]).tolist()
        ]

    def baled_kg(self, growth: Array) -> Array:
        """Return the grass that pins have the mower take out of the rotation, by day."""
        ground, taken_kg = Ground(self._view, growth), np.zeros(len(self.area_ha))
        for day, row, _ in ground.mowings:
            if day < len(taken_kg) and self._open[day, row]:
                crop = ground.cover[row] + growth[:day].sum() - ground.cutting_residual
                taken_kg[day] += max(crop, 0) * ground.area_ha[row]
        return taken_kg

    def _above(self, row: int, day: int) -> float:
        """A paddock's place in the wedge is known today, and anyone's guess a rotation later."""
        view = self._view
        known = max(1 - day / view.inputs.settings.targets.rotation_days, 0)
        return float(known * (view.estimate.cover[row] - view.rotation.average_cover.value))
