"""Grazings and cuts: those in the records, those a sensor suspects, and those nobody saw."""

import numpy as np

from swardcast.farm.records import ProbableEvent
from swardcast.twin import mixture, terms
from swardcast.twin.ensemble import OTHER, RECORDED, Ensemble
from swardcast.twin.inputs import Removal
from swardcast.twin.lessons import HABIT_MEMORY_DAYS, READINESS_EDGES, Lessons
from swardcast.twin.members import Array, Draws

# Defaults. [kg DM/ha]
RESIDUAL_SD = 180.0
MEASURED_RESIDUAL_SD = 150.0
WORTH_GRAZING = 500.0
LEAST_SPREAD = 350.0
MID_SEASON_DEMAND = 45.0  # [kg DM/ha/d]
# The chance that a recorded grazing has the wrong paddock or date.
WRONG_RECORD = 0.01
# The share of unrecorded grazings that are light, or still in progress when the paddock is seen.
PARTLY_GRAZED = 0.25


def recorded_removals(
    ensemble: Ensemble, removals: dict[int, Removal], target: float, draws: Draws
) -> tuple[Array, Array]:
    """Return the cover that today's grazings, and today's cuts, leave. NaN means none."""
    paddocks, day = ensemble.paddocks, ensemble.day
    covers = ensemble.covers()
    cover = covers[RECORDED]
    graze_to, cut_to = np.full((2, *cover.shape), np.nan, np.float32)
    for row, removal in removals.items():
        scatter = draws.own(paddocks.keys[[row]], day, "residual")[0]
        if np.isnan(paddocks.leave[row, 0]) or removal.is_cut:
            _begin(ensemble, row, cover[row], removal, target, scatter)
        if removal.residual is not None:
            if not removal.is_cut:
                expected = paddocks.leave[row]
                learn_residual(
                    ensemble,
                    np.array([removal.residual - expected.mean()]),
                    np.array([1 / (expected.var() + MEASURED_RESIDUAL_SD**2)]),
                )
            paddocks.leave[row] = removal.residual + MEASURED_RESIDUAL_SD * scatter
            paddocks.residual_variance[row] = 0
            # The days before may have drawn the cover down too far.
            cover[row] = np.maximum(cover[row], paddocks.leave[row])
        left = cover[row] - (cover[row] - paddocks.leave[row]) / removal.days_left
        (cut_to if removal.is_cut else graze_to)[row] = left
        paddocks.removed_on[row] = day.toordinal()
        if removal.days_left == 1:
            paddocks.leave[row] = np.nan
    covers[OTHER] = ensemble.covers()[OTHER]
    ensemble.set_covers(covers)
    return graze_to, cut_to


def _begin(
    ensemble: Ensemble, row: int, cover: Array, removal: Removal, target: float, scatter: Array
) -> None:
    paddocks = ensemble.paddocks
    residual_sd = RESIDUAL_SD * ensemble.lessons.residual_scale
    # A mower's height does not depend on how heavy the crop is.
    before = np.full_like(cover, target + terms.TYPICAL_OFFER) if removal.is_cut else cover
    expected = terms.expected_residual(np.tile(ensemble.farm_terms, 2), before, target)
    paddocks.leave[row] = expected + residual_sd * scatter
    paddocks.residual_variance[row] = residual_sd**2
    paddocks.reading_variance[row] = paddocks.surprise[row] = paddocks.exposure[row] = 0
    ensemble.sward[:, OTHER, row] = ensemble.sward[:, RECORDED, row]
    paddocks.other_chance[row] = WRONG_RECORD
    paddocks.other_grazed[row] = False
    ensemble.lessons.recorded[0] += 1


def unseen_grazings(
    ensemble: Ensemble, rates: Array, resting: Array, target: float, draws: Draws
) -> Array:
    """Graze some members of the other run, so that it stands for "grazed by now, unrecorded".

    Returns the cover left in each, NaN where none is grazed. `rates` are by readiness.
    """
    paddocks, day = ensemble.paddocks, ensemble.day
    covers = ensemble.covers()
    edges = _readiness_edges(covers, paddocks.other_chance)
    cover = covers[RECORDED].mean(axis=1)
    readiness = edges.searchsorted(cover)
    open_to_stock = np.clip((cover - target) / WORTH_GRAZING, 0.1, 1) * resting
    paddocks.exposure[np.arange(len(cover)), readiness] += open_to_stock
    newly = (1 - paddocks.other_chance) * -np.expm1(-rates[readiness] * open_to_stock)
    paddocks.other_chance += newly
    chance = (newly / np.maximum(paddocks.other_chance, 1e-9))[:, None]
    chance = chance + (1 - chance) * resting[:, None] * rates[edges.searchsorted(covers[OTHER])]
    grazed = draws.uniform(paddocks.keys, day, "unseen grazing") < chance
    paddocks.other_grazed |= grazed
    left = _left_by_grazing(ensemble, covers[RECORDED], target, draws)
    part = np.maximum(1 - draws.uniform(paddocks.keys, day, "part") / PARTLY_GRAZED, 0)
    return np.where(grazed, left + part * (covers[RECORDED] - left), np.nan)


def appetite(
    ensemble: Ensemble, rates: Array, resting: Array, target: float, demand: float, recorded: float
) -> float:
    """Return the factor on `rates` at which unrecorded grazings would meet the mobs' demand.

    Where half of the grazings or more are `recorded`, the remainder is too uncertain to balance,
    until the records fall behind.
    """
    behind = recorded * ensemble.lessons.lapse
    recorded -= behind
    if recorded >= 0.5:
        return 1.0
    covers, chance = ensemble.covers(), ensemble.paddocks.other_chance
    left = terms.expected_residual(np.tile(ensemble.farm_terms, 2), covers, target)
    eaten = np.maximum(covers - left, 0) * (1 - PARTLY_GRAZED / 2)
    eaten = eaten * rates[_readiness_edges(covers, chance).searchsorted(covers)]
    usual = (resting * mixture.blend(eaten, chance)).mean()
    # A farm that used to record everything has learnt rates of next to nothing.
    most = max(5, behind / rates.max())
    return float(np.clip(demand * (1 - recorded) / (usual + 1e-6), 0.1, most) ** (1 - 2 * recorded))


def _readiness_edges(covers: Array, other_chance: Array) -> Array:
    expected = mixture.blend(covers, other_chance)
    return expected.mean() + READINESS_EDGES * max(expected.std(), LEAST_SPREAD)


def _left_by_grazing(ensemble: Ensemble, cover: Array, target: float, draws: Draws) -> Array:
    scatter = draws.own(ensemble.paddocks.keys, ensemble.day, "residual")
    expected = terms.expected_residual(np.tile(ensemble.farm_terms, 2), cover, target)
    return expected + np.float32(RESIDUAL_SD * ensemble.lessons.residual_scale) * scatter


def suspect(ensemble: Ensemble, event: ProbableEvent, target: float, draws: Draws) -> None:
    """Weigh in a sensor's sign of a grazing or cut, unless the twin knows of one already."""
    paddocks, row = ensemble.paddocks, ensemble.rows().get(event.paddock_id)
    if row is None or paddocks.removed_on[row] >= event.date_from.toordinal():
        return
    days = event.date.toordinal() - event.date_from.toordinal()
    # A reading between the two images has already shown the days before it to be ungrazed.
    open_days = min(days, event.date.toordinal() - paddocks.measured_on[row])
    newly = (1 - paddocks.other_chance[row]) * event.probability * open_days / max(days, 1)
    paddocks.other_chance[row] += newly
    keys, covers = paddocks.keys[[row]], ensemble.covers()
    regrowth_days = open_days * draws.uniform(keys, event.date, "suspected day")[0]
    left = _left_by_grazing(ensemble, covers[RECORDED], target, draws)[row]
    left += regrowth_days * np.maximum(paddocks.growth[row], 0)
    grazed = draws.uniform(keys, event.date, "suspected")[0] * paddocks.other_chance[row] < newly
    covers[OTHER, row, grazed] = np.minimum(left, covers[RECORDED, row])[grazed]
    paddocks.other_grazed[row] |= grazed
    ensemble.set_covers(covers)


def learn_residual(ensemble: Ensemble, surprises: Array, precision: Array) -> None:
    """Move the farm's residual toward what grazings were seen to leave, and nothing else."""
    residual = ensemble.farm_terms[terms.RESIDUAL.row]
    variance = residual.var() * terms.RESIDUAL.sd**2
    kept = 1 / (1 + variance * precision.sum())
    shift = kept * variance * (precision @ surprises) / terms.RESIDUAL.sd
    residual[:] = residual.mean() + shift + np.sqrt(kept) * (residual - residual.mean())


def pace(ensemble: Ensemble, demand: float | None) -> float:
    """Return how fast stock go round, against mid-season. With no mob, they eat what grows."""
    eaten = ensemble.paddocks.growth.mean() if demand is None else demand
    return float(np.clip(eaten / MID_SEASON_DEMAND, 0.25, 1.5))


def note_gap(lessons: Lessons, days_left: list[int], demand: float | None) -> None:
    """Count a day for or against the records, given how long each recorded grazing has to go."""
    gap_days, earlier_days, grazings = lessons.gaps
    if days_left:
        lessons.gaps[:] = 0, earlier_days + gap_days, grazings + days_left.count(1)
    else:
        lessons.gaps[0] = gap_days + 1 if demand and grazings else 0


def age_habits(lessons: Lessons, paddock_days: float, rotation_days: float) -> None:
    """Let a day pass over what is known of the farm's grazing habits."""
    lessons.unseen *= 1 - 1 / HABIT_MEMORY_DAYS
    lessons.recorded *= 1 - 1 / (2 * rotation_days)
    lessons.gaps[1:] *= 1 - 1 / (2 * rotation_days)
    lessons.recorded[1] += paddock_days
