"""How strange a picture is: the cosine distance from its features to those of mean pastures."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

# The share of simulated swards that lies within the limit.
USUAL_SHARE = 0.99
# The share of a set of photos, farthest from its centre, that gets a centre of its own.
FRINGE = 1 / 8


@dataclass(frozen=True)
class Space:
    """`centres` holds the mean features of the simulated swards, then of groups of real photos.

    They are the first features only, which are the last block's. `limit` is the distance at which
    doubt of a photo begins.
    """

    centres: np.ndarray
    limit: float

    @classmethod
    def of(cls, simulated: np.ndarray) -> Self:
        """Take the first centre, and the limit, from the features of simulated swards."""
        centre = simulated.mean(axis=0)
        return cls(centre[None], float(np.quantile(distances(simulated, centre), USUAL_SHARE)))

    def knowing(self, features: np.ndarray) -> Self:
        """Return the space with another set of real pasture in it."""
        features = features[:, : self.centres.shape[1]]
        centre = features.mean(axis=0)
        apart = distances(features, centre)
        fringe = features[apart >= np.quantile(apart, 1 - FRINGE)]
        return replace(self, centres=np.vstack([self.centres, centre, fringe.mean(axis=0)]))

    def strangeness(self, features: np.ndarray) -> float:
        """Return a photo's distance to the nearest centre, in limits. Up to 1 is usual."""
        return float(distances(features, self.centres.T).min() / self.limit)


def distances(features: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """Return 0 for the same features, and near 1 for unrelated ones. Centres are columns."""
    own = features[..., : len(centres)]
    return 1 - own @ centres / (np.linalg.norm(own, axis=-1) * np.linalg.norm(centres, axis=0))
