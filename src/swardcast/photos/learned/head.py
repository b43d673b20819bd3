"""From a photo's features and covers to dry matter, its parts, and their ranges."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from swardcast.photos.method import SOIL, Ranged

# Masses and heights are taken over a usual one, within these bounds.
USUAL_KG_DM_HA, LEAST_KG_DM_HA = 2000, 100
USUAL_CM, HEIGHTS_CM = 5, (1, 80)
MODELS = (
    *("log total", "root total", "log total with height", "root total with height"),
    *("dead share", "clover share of the living", "root green", "root clover", "root dead"),
)
# Below this plant cover the ground is all but bare, and a few pixels say little of shares.
FEW_PLANTS = 0.02


class Estimate(NamedTuple):
    """The figures of an `Analysis`."""

    total: Ranged
    green: Ranged
    clover: Ranged
    dead: Ranged
    clover_share: Ranged


@dataclass(frozen=True)
class Head:
    """The linear `MODELS`, each on 1, a measure of its own and the features.

    The total is divided in two ways, in the proportions `division`: by the dead share and clover's
    share of the living, and as green, clover and dead, each fitted as the root of its mass.

    `scales` and `widths` have a row without height and one with it. The scales weigh the log and
    root totals, and take them from medians to the mean, which is what adds up over a paddock. The
    widths are half of each range of an `Estimate`: in logarithms for the total, and in roots of a
    share of it for the others.
    """

    weights: np.ndarray
    scales: np.ndarray
    division: np.ndarray
    widths: np.ndarray

    def estimate(
        self, features: np.ndarray, cover: np.ndarray, height_cm: float | None, widen: float = 1
    ) -> Estimate:
        """Return the estimate for one photo, with its ranges `widen` times their usual width."""
        measures = measures_of(cover[None], np.array([height_cm], float))
        medians, ways = masses_from(applied(self.weights, measures, features[None])[:, 0])
        shares = self.division @ ways
        row = int(height_cm is not None)
        # The cuts hold no bare ground, so the models alone would put grass on it.
        grown = min((1 - cover[SOIL]) / FEW_PLANTS, 1)
        total = float(max(medians[row] @ self.scales[row] * grown, LEAST_KG_DM_HA))
        widths = self.widths[row] * widen
        factor = float(np.exp(widths[0]))

        def ranged(share: float, width: float, of: float, most: float) -> Ranged:
            low, high = np.maximum(np.sqrt(share) + np.array([-width, width]), 0) ** 2 * of
            return Ranged(float(share * of), float(low), float(min(high, most)))

        green, clover, dead = (
            ranged(share, width, total, total * factor)
            for share, width in zip(shares, widths[1:4], strict=True)
        )
        whole = Ranged(total, total / factor, total * factor)
        return Estimate(whole, green, clover, dead, ranged(shares[1], widths[4], 1, 1))


def applied(weights: np.ndarray, measures: np.ndarray, features: np.ndarray) -> np.ndarray:
    """Return the models' outputs as (model, photo)."""
    return weights[:, :1] + weights[:, 1:2] * measures + weights[:, 2:] @ features.T


def measures_of(covers: np.ndarray, heights_cm: np.ndarray) -> np.ndarray:
    """Return the models' measures as (model, photo): nothing, height, or the mask's covers."""
    _, grass, clover, dead = covers.T
    nothing = np.zeros(len(covers))
    height = np.nan_to_num(np.log(heights_cm.clip(*HEIGHTS_CM) / USUAL_CM))
    shares = dead / (grass + clover + dead + FEW_PLANTS), clover / (grass + clover + FEW_PLANTS)
    return np.stack([nothing, nothing, height, height, *shares, *np.sqrt([grass, clover, dead])])


def targets_of(weighed: np.ndarray) -> np.ndarray:
    """Return what each model should give, for rows of total, green, clover and dead."""
    total, green, clover, dead = weighed[:4]
    times = np.maximum(total, LEAST_KG_DM_HA) / USUAL_KG_DM_HA
    totals = np.log(times), 2 * (np.sqrt(times) - 1)  # which agree near the usual mass
    shares = share_of(dead, total), share_of(clover, green + clover)
    return np.stack([*totals, *totals, *shares, *np.sqrt(weighed[1:4] / USUAL_KG_DM_HA)])


def masses_from(outputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the median totals as (height or not, scale), and the parts' shares as (way, part)."""
    totals, (dead, clover), roots = np.split(outputs, [4, 6])
    least = LEAST_KG_DM_HA / USUAL_KG_DM_HA
    times = np.exp(totals[::2]), np.maximum(1 + totals[1::2] / 2, least**0.5) ** 2
    dead, clover = dead.clip(0, 1), clover.clip(0, 1)
    shares = np.stack([(1 - dead) * (1 - clover), (1 - dead) * clover, dead])
    # Where the roots find next to nothing, their proportions say nothing.
    parts = roots.clip(0) ** 2 + shares * least
    return USUAL_KG_DM_HA * np.stack(times, axis=1), np.stack([shares, parts / parts.sum(axis=0)])


def share_of(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Return a share, or NaN of nothing."""
    return part / np.where(whole > 0, whole, np.nan)
