"""Each paddock's readings, set against what the twin made of it."""

import datetime as dt
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from swardcast.advice.results import Part, Result
from swardcast.advice.view import View
from swardcast.farm.matching import PaddockMatcher
from swardcast.twin import mixture
from swardcast.twin.day import Stepper
from swardcast.twin.ensemble import VERDICTS, Ensemble
from swardcast.twin.run import draws_for

DAY = dt.timedelta(1)


class DayCover(Part):
    """A paddock's cover as it was estimated at the end of a day, with its 80% range."""

    date: dt.date
    cover: int
    low: int
    high: int


class PastReading(Part):
    """A reading beside what was expected of it. That range includes the meter's error.

    `taken_as` is growth, grazed (a fall that no record explains), bad (set aside) or first.
    """

    date: dt.date
    source: str
    cover: int
    expected: int
    low: int
    high: int
    taken_as: str


class PastEvent(Part):
    """A record of what was done. `amount` is kg N/ha or mm of water."""

    kind: Literal["grazing", "cut", "fertiliser", "irrigation"]
    date: dt.date
    date_to: dt.date
    mob: str | None = None
    amount: float | None = None


class PaddockHistory(Result):
    """One paddock, oldest first. Covers are kg DM/ha on the farm's basis.

    `days` covers the recent weeks only.
    """

    name: str
    area_ha: float
    days: list[DayCover]
    readings: list[PastReading]
    events: list[PastEvent]


class Histories:
    """The past of every paddock. They share the twin, so one replay serves them all."""

    def __init__(self, view: View, earlier: Ensemble) -> None:
        """Replay the days from `earlier`, which is used up, to the view's."""
        inputs = view.inputs
        self._heading, self._book = view.heading, inputs.book
        self._offset = inputs.settings.cover.basis_offset
        self._checks, self._sources = view.checks, view.ensemble.lessons.sources.tolist()
        self._days = {earlier.day: _band(earlier)}
        if earlier.day < inputs.on:
            weather = inputs.weather.past(earlier.day + DAY, inputs.on)
            stepper = Stepper(inputs, weather, draws_for(inputs))
            while earlier.day < inputs.on:
                stepper.step(earlier)
                self._days[earlier.day] = _band(earlier)
        self._events: dict[str, list[tuple[Any, Any]]] = defaultdict(list)
        kinds: dict[str, Sequence[Any]] = {
            "grazing": inputs.grazings,
            "cut": inputs.cuts,
            "fertiliser": inputs.fertiliser,
            "irrigation": inputs.irrigation,
        }
        for kind, rows in kinds.items():
            for row in rows:
                self._events[row.paddock_id].append((kind, row))

    def of(self, name: str) -> PaddockHistory:
        """Return the past of the paddock with a name."""
        on = self._heading["date"]
        paddock = self._book.describe(PaddockMatcher(self._book).find(name, on), on)
        checks = self._checks[self._checks["paddock_id"] == paddock.id.encode()]
        return PaddockHistory(
            **self._heading,
            name=paddock.name,
            area_ha=round(paddock.area_ha, 4),
            days=[
                DayCover(date=day, **self._shown("cover low high", band[rows[paddock.id]]))
                for day, (rows, band) in self._days.items()
                if paddock.id in rows
            ],
            readings=[
                PastReading(
                    date=dt.date.fromordinal(day),
                    source=self._sources[source],
                    taken_as=VERDICTS[verdict],
                    **self._shown("cover expected low high", covers),
                )
                for day, source, verdict, *covers in checks[
                    ["day", "source", "verdict", "value", "estimate", "low", "high"]
                ].tolist()
            ],
            events=[
                PastEvent(
                    kind=kind,
                    date=row.date,
                    date_to=getattr(row, "date_out", row.date),
                    mob=getattr(row, "mob", "") or None,
                    amount=getattr(row, "kg_n_ha", getattr(row, "mm", None)),
                )
                for kind, row in sorted(self._events.get(paddock.id, []), key=lambda e: e[1].date)
            ],
        )

    def _shown(self, names: str, covers: Any) -> dict[str, Any]:
        # A rough sensor's error can take the range of its reading below bare ground.
        shown = (round(max(cover, 0) - self._offset) for cover in covers)
        return dict(zip(names.split(), shown, strict=True))


def _band(ensemble: Ensemble) -> tuple[dict[str, int], np.ndarray]:
    """Return each paddock's row, and the rows of cover, low and high."""
    runs, chance = ensemble.covers().astype(float), ensemble.paddocks.other_chance
    cover, (low, high) = mixture.blend(runs, mixture.lean(chance)), mixture.bounds(runs, chance)
    return ensemble.rows(), np.stack([cover, np.minimum(low, cover), np.maximum(high, cover)], 1)
