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


class Land:
    """Which paddocks are in rotation on each day: the open ones, or all if none is."""

    def __init__(self, view: View, days: int) -> None:
        self._view, inputs = view, view.inputs
        shut = [shut_on(inputs.shut, inputs.on + timedelta(day)) for day in range(days)]
        self._why = np.array([[today.get(each.id, "") for each in view.paddocks] for today in shut])
        is_open = self._why == ""
        self.in_rotation = is_open | ~is_open.any(axis=1, keepdims=True)
        self.area_ha: Array = self.in_rotation @ np.array([each.area_ha for each in view.paddocks])

    def returns(self, growth: Array) -> list[Return]:
        """Return the paddocks that come back, given the farm's growth on each day.

        Silage is cut when the plan would cut it. One that is shut later goes at average cover.
        """
        ground, found = Ground(self._view, growth), []
        for before, row in np.argwhere(self.in_rotation[1:] & ~self.in_rotation[:-1]).tolist():
            day, paddock = before + 1, self._view.paddocks[row]
            left = int(np.flatnonzero(self.in_rotation[:day, row]).max(initial=-1)) + 1
            cover = self._view.rotation.average_cover.value if left else ground.cover[row]
            cuts = {each.day for each in ground.mowings if each.row == row}
            for away in range(left, day):
                if away in cuts:
                    cover = min(cover, ground.cutting_residual)
                cover += growth[away]
                if self._why[away, row] in GRASS_LOST:
                    cover = ground.residual
            found.append(Return(day, paddock.name, paddock.area_ha, float(cover)))
        return found
