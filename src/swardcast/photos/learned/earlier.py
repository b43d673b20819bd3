"""Models that were refitted under earlier releases, which read photos as they did then."""

from dataclasses import dataclass

import numpy as np

from swardcast.learn.model_file import Arrays
from swardcast.photos.learned.head import MODELS, Estimate
from swardcast.photos.learned.model import Learned
from swardcast.photos.learned.reader import Reading
from swardcast.photos.learned.space import distances
from swardcast.photos.method import CLOVER, GRASS, Analysis

FIRST_BLUR_PX = 0.88  # the first release's cards do not give their blur
MOST_DOUBTED = 0.2  # share of the frame


@dataclass(frozen=True)
class Doubting(Learned):
    """Its segmenter takes lucerne for clover, so is believed only near the simulated swards.

    Doubt begins at a distance of `trusted` from them, and is complete at twice that.
    """

    trusted: float

    def interpret(self, reading: Reading, height_cm: float | None) -> Analysis:
        if self._doubt(reading.features) > 0.5:
            reading.mask[reading.mask == CLOVER] = GRASS
        return super().interpret(reading, height_cm)

    def estimate(
        self, features: np.ndarray, cover: np.ndarray, height_cm: float | None
    ) -> tuple[Estimate, tuple[str, ...]]:
        doubted, cover = float(cover[CLOVER] * self._doubt(features)), cover.copy()
        cover[[GRASS, CLOVER]] += doubted, -doubted
        estimate, notes = super().estimate(features, cover, height_cm)
        if doubted <= MOST_DOUBTED:
            return estimate, notes
        note = "Leaves that may be lucerne or a herb were not all counted as clover."
        return _allowing(estimate, doubted), (*notes, note)

    def _doubt(self, features: np.ndarray) -> float:
        return float(np.clip(distances(features, self.space.centres[0]) / self.trusted - 1, 0, 1))


def _allowing(estimate: Estimate, doubted: float) -> Estimate:
    """Stretch the ranges to allow that the doubted share of the frame is clover after all."""
    total, green, clover, dead, share = estimate
    moved = doubted * green.value
    return Estimate(
        total,
        green._replace(low=min(green.low, green.value - moved)),
        clover._replace(high=max(clover.high, clover.value + moved)),
        dead,
        share._replace(high=max(share.high, share.value + moved / total.value)),
    )


def from_first_release(arrays: Arrays, features: int) -> Arrays:
    """Return the same head in today's form.

    It had no root totals, and read only the last block's features, along axes that it kept.
    """
    weights = np.zeros((len(MODELS), 2 + features))
    rows = [at for at, name in enumerate(MODELS) if not name.startswith("root total")]
    for model, (row, own) in enumerate(zip(rows, arrays["weights"], strict=True)):
        slopes = arrays["projections"][int(model > 1)] @ own[2:]
        level = own[0] - slopes @ arrays["centres"][0]
        weights[row, : 2 + len(slopes)] = level, own[1], *slopes
    return {
        "weights": weights,
        "scales": np.outer(arrays["lifts"], [1, 0]),
        "division": np.array([0.5, 0.5]),
        "limits": np.array([0.3, 0.35]),
    }
