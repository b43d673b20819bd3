"""The learned method: a photo's figures, its mask, and the reasons to doubt them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from swardcast.learn.model_file import Arrays
from swardcast.learn.networks import weights_of
from swardcast.photos.learned.head import Estimate, Head
from swardcast.photos.learned.reader import Reader, Reading
from swardcast.photos.learned.segmenter import Segmenter
from swardcast.photos.learned.space import Space
from swardcast.photos.learned.tiles import MM_PER_PX, Tiling
from swardcast.photos.method import NO_CONTEXT, Analysis, Context
from swardcast.photos.reading import Photo, SetAsideError
from swardcast.photos.screening import FROM_ABOVE

# By `Space.strangeness`.
UNUSUAL, NOT_PASTURE = 1, 2
MOST_WIDENING, OUTSIDE_WIDENING = 2.0, 1.25


@dataclass(frozen=True)
class Learned:
    """A fitted model. Its card's `range` gives the totals and heights that it was fitted on."""

    reader: Reader
    segmenter: Segmenter
    space: Space
    head: Head
    card: dict[str, Any]
    mm_per_px = MM_PER_PX

    def analyse(self, photo: Photo, context: Context = NO_CONTEXT) -> Analysis:
        """Read a photo of any size and shape, or raise `SetAsideError` with the reason."""
        return self.interpret(self.reader.read(Tiling.of(photo)), context.sward_height_cm)

    def interpret(self, reading: Reading, height_cm: float | None) -> Analysis:
        """Return the analysis of a photo that has been read."""
        features, cover, mask = reading
        if self.space.strangeness(features) > NOT_PASTURE:
            raise SetAsideError(f"It is unlike any pasture that the model has seen. {FROM_ABOVE}")
        estimate, notes = self.estimate(features, cover, height_cm)
        return Analysis(*estimate, mask, notes)

    def estimate(
        self, features: np.ndarray, cover: np.ndarray, height_cm: float | None
    ) -> tuple[Estimate, tuple[str, ...]]:
        """Return a photo's figures, and the reasons to doubt them."""
        photo, widen, notes = (features, cover, height_cm), 1.0, []
        if (strangeness := self.space.strangeness(features)) > UNUSUAL:
            widen = float(np.interp(strangeness, (UNUSUAL, NOT_PASTURE), (1, MOST_WIDENING)))
            notes.append("It is unlike the model's own photos, so its ranges are wider.")
        total = self.head.estimate(*photo).total.value
        for name, key, value in (
            ("total", "total_kg_dm_ha", total),
            ("height", "height_cm", height_cm),
        ):
            low, high = self.card["range"][key]
            if value is not None and not low <= value <= high:
                widen *= OUTSIDE_WIDENING
                notes.append(f"Its {name} is beyond the model's cuts, so its ranges are wider.")
        return self.head.estimate(*photo, widen), tuple(notes)

    def arrays(self) -> Arrays:
        """Return what `write_model` stores beside the card."""
        space = {"centres": self.space.centres, "limits": np.array([self.space.limit])}
        return weights_of(self.segmenter) | space | vars(self.head)
