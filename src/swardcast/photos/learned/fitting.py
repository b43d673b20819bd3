"""Fitting a head to cuts, with its design chosen by those cuts alone.

Each linear model is fitted in every candidate design, without each fold of visits in turn. The
candidates are blended by their errors on the visits left out. So are the scales of the total, and
the two ways to divide it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from swardcast.learn.splits import modulo
from swardcast.photos.labels import Cut
from swardcast.photos.learned import head
from swardcast.photos.learned.head import MODELS, Estimate, Head
from swardcast.photos.learned.priors import Priors
from swardcast.photos.learned.regression import blend, regress
from swardcast.photos.learned.views import TRAINING_VIEWS, Views
from swardcast.ranges import INTERVAL

INNER_FOLDS = 20
# The prior precision of an intercept or a measure's slope: from nothing, and from an earlier head.
FREE, HELD = 0.01, 1.0
# An earlier head's ranges count as this many cuts.
RANGE_CUTS = 10
# The error to expect of each of `MODELS`, before any cut. Defaults.
NOISE_SDS = (0.3, 0.3, 0.3, 0.3, 0.15, 0.15, 0.15, 0.15, 0.15)


class Candidate(NamedTuple):
    """One design's change to the weights, and to the outputs on cuts that were left out.

    Both have a row for each model. The weights are on 1, the measure and the projection's axes.
    """

    design: tuple[str, ...]
    projection: np.ndarray
    weights: np.ndarray
    unseen: np.ndarray


class Fit(NamedTuple):
    """A head, and by the name of each of its models the share that each choice has in it."""

    head: Head
    choices: dict[str, dict[str, float]]


def fit_head(
    priors: Priors, views: Sequence[Views], cuts: Sequence[Cut], earlier: Head | None = None
) -> Fit:
    """Fit to cuts, from nothing or starting at an earlier head."""
    heights = np.array([cut.context.sward_height_cm for cut in cuts], float)
    plain = np.stack([each.poses[0] for each in views]).astype(float)
    measures = head.measures_of(np.stack([each.cover for each in views]), heights)
    weighed, no_height = masses_of(cuts), np.isnan(heights)
    targets = head.targets_of(weighed)
    start = earlier.weights if earlier else np.zeros((len(MODELS), 2 + plain.shape[1]))

    trained = {}
    for name, count in TRAINING_VIEWS.items():
        # The other views show better how the cuts differ, but only the first is read in use.
        features = np.stack([each.poses[:count].mean(axis=0, dtype=float) for each in views])
        features += (plain - features).mean(axis=0)
        unexplained = targets - head.applied(start, measures, features)
        # A cut with no height still shows the models with height how far off the photos are.
        unexplained[2:4, no_height] = unexplained[:2, no_height]
        trained[name] = features, unexplained
    visits = np.unique([cut.visit for cut in cuts], return_inverse=True)[1]
    found = list(_candidates(priors, trained, plain, measures, visits, HELD if earlier else FREE))

    weights, unseen, choices = start.copy(), head.applied(start, measures, plain), {}
    for model, name in enumerate(MODELS):
        changes = np.stack([each.unseen[model] for each in found])
        misses = unseen[model] + changes - targets[model]
        shares = blend(misses)
        # A blend that had seen a visit's errors would make the ranges too narrow.
        for fold in modulo(visits, INNER_FOLDS):
            unseen[model, fold.test] += blend(misses[:, fold.train]) @ changes[:, fold.test]
        chosen: dict[str, float] = defaultdict(float)
        for share, each in zip(shares.tolist(), found, strict=True):
            level, slope, *along = each.weights[model]
            slopes = each.projection @ along
            weights[model] += share * np.r_[level - slopes @ priors.simulated_mean, slope, slopes]
            for choice in each.design:
                chosen[choice] += share
        choices[name] = {choice: round(chosen[choice], 3) for choice in sorted(chosen)}
    return Fit(_ranged(weights, unseen, weighed, no_height, earlier), choices)


def masses_of(cuts: Sequence[Cut]) -> np.ndarray:
    """Return rows of total, green, clover, dead and clover share, with NaN where unknown."""
    masses = np.array([(cut.total, cut.green, cut.clover, cut.dead) for cut in cuts], float).T
    return np.vstack([masses, head.share_of(masses[2], masses[0])])


def _candidates(
    priors: Priors,
    trained: dict[str, tuple[np.ndarray, np.ndarray]],
    plain: np.ndarray,
    measures: np.ndarray,
    visits: np.ndarray,
    precision: float,
) -> Iterator[Candidate]:
    """Fit every design. `trained` holds features and the values to fit, by their views' name."""
    folds, fixed = np.arange(visits.max() + 1) % INNER_FOLDS, np.full(2, precision)
    for tokens, axes, projection in priors.projections(plain):
        in_use = (plain - priors.simulated_mean) @ projection
        for seen, (features, unexplained) in trained.items():
            placed, weights, unseen = (features - priors.simulated_mean) @ projection, [], []
            for measure, values, sd in zip(measures, unexplained, NOISE_SDS, strict=True):
                first, at = np.column_stack([np.ones(len(measure)), measure]), ~np.isnan(values)
                inputs = np.hstack([first, placed])[at]
                fits = regress(inputs, values[at], visits[at], folds, fixed=fixed, noise_sd=sd)
                weights.append(fits[-1])
                unseen.append(np.sum(fits[folds[visits]] * np.hstack([first, in_use]), axis=1))
            design = f"tokens: {tokens}", f"axes: {axes}", f"views: {seen}"
            yield Candidate(design, projection, np.stack(weights), np.stack(unseen))


def _ranged(
    weights: np.ndarray,
    unseen: np.ndarray,
    weighed: np.ndarray,
    no_height: np.ndarray,
    earlier: Head | None,
) -> Head:
    """Return the head, with blends and ranges from the models' outputs on visits left out."""
    medians, ways = head.masses_from(unseen)
    medians[1][:, no_height] = medians[0][:, no_height]
    if earlier:
        scales, division = earlier.scales, earlier.division
    else:
        lifts = weighed[0].sum() / medians.sum(axis=2)
        misses = np.sqrt(medians * lifts[..., None]) - np.sqrt(weighed[0])
        scales = lifts * [blend(each) for each in misses]
        division = blend((ways - head.share_of(weighed[1:4], weighed[0])).reshape(2, -1))
    shares = np.tensordot(division, ways, 1)
    widths = np.empty((2, len(Estimate._fields)))
    for row, totals in enumerate(np.einsum("rp,rpc->rc", scales, medians)):
        for column, each in enumerate(_misses(weighed, totals, shares)):
            widths[row, column] = _width(each, earlier.widths[row, column] if earlier else None)
    return Head(weights, scales, division, widths)


def _misses(weighed: np.ndarray, totals: np.ndarray, shares: np.ndarray) -> list[np.ndarray]:
    """Return the errors of each figure, on the scale of its range."""
    return [
        np.log(np.maximum(weighed[0], head.LEAST_KG_DM_HA) / totals),
        *(np.sqrt(weighed[1:4] / totals) - np.sqrt(shares)),
        np.sqrt(weighed[4]) - np.sqrt(shares[1]),
    ]


def _width(misses: np.ndarray, before: float | None) -> float:
    """Return the size that 80% of new errors should stay within."""
    sizes = abs(misses[~np.isnan(misses)])
    own = float(np.quantile(sizes, INTERVAL, method="weibull")) if len(sizes) else 0
    if before is None:
        return own
    return float(np.sqrt(np.average([own**2, before**2], weights=[len(sizes), RANGE_CUTS])))
