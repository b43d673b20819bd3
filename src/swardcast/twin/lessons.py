"""What the twin learns about a farm's habits and the size of its errors."""

from dataclasses import dataclass, field

import numpy as np

from swardcast.twin.members import Array

# A source's error is its stated sd x scale x (cover / TYPICAL_COVER) ** power.
TYPICAL_COVER = 2500.0
SCALES = np.geomspace(0.25, 6, 33)
POWERS = np.array([0.0, 0.5, 1.0])
POWER_PRIOR = np.log([0.2, 0.35, 0.45])
USUAL_SCALE, SCALE_SD = np.exp(-0.2), 0.45  # the second is of its log
MEMORY_READINGS = 1500

# Readiness is a paddock's cover above the farm's, in standard deviations among paddocks.
READINESS_EDGES = np.array([-1.0, -0.3, 0.3, 0.8, 1.3, 2.0, 3.0])
READINESS_PRIOR = np.array([0.05, 0.15, 0.5, 1.2, 2.5, 4.0, 4.0, 3.0])
HABIT_MEMORY_DAYS = 150
# Some farms write down only a grazing's first day, so a gap means nothing until it is this many
# times their usual one.
USUAL_GAPS = 1.5
HOUSED_RATE = 0.01  # of the usual, in case the mob records are behind


@dataclass
class Lessons:
    """Running evidence. Every field is an array, so that a checkpoint can hold it."""

    sources: np.ndarray = field(default_factory=lambda: np.array([], "U32"))
    # Log likelihoods of each scale, by source.
    source_fit: Array = field(default_factory=lambda: np.zeros((0, len(POWERS), len(SCALES))))
    batch_fit: Array = field(default_factory=lambda: np.zeros((0, len(SCALES))))
    residual_fit: Array = field(default_factory=lambda: np.zeros(len(SCALES)))
    # Log of the scale on paddock noise, and readings behind it.
    roughness: Array = field(default_factory=lambda: np.zeros(2))
    # Unrecorded grazings and days, by readiness.
    unseen: Array = field(default_factory=lambda: np.zeros((2, len(READINESS_PRIOR))))
    # Recorded grazings and paddock-days, over about two rotations.
    recorded: Array = field(default_factory=lambda: np.zeros(2))
    # Days at pasture since the last recorded grazing; then, over about two rotations, the days of
    # such gaps that have ended, and the grazings that were recorded.
    gaps: Array = field(default_factory=lambda: np.zeros(3))
    # Readings on a grazing day: taken before it, and all.
    same_day: Array = field(default_factory=lambda: np.zeros(2))
    mobs_known: Array = field(default_factory=lambda: np.zeros(1))
    # The day on which clover was last observed, and the precision that its batches add up to.
    clover: Array = field(default_factory=lambda: np.zeros(2))
    # For each source that has a calibration: its name, the day of its last batch, and each
    # pair's draw of its lasting error, in standard units.
    calibrations: np.ndarray = field(default_factory=lambda: np.array([], "U64"))
    offset_days: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    offsets: Array = field(default_factory=lambda: np.zeros((0, 0)))

    def source_row(self, source: str) -> int:
        """Return a source's row, adding one for a source not seen before."""
        if source not in self.sources:
            self.sources = np.append(self.sources, source)
            self.source_fit = np.pad(self.source_fit, [(0, 1), (0, 0), (0, 0)])
            self.batch_fit = np.pad(self.batch_fit, [(0, 1), (0, 0)])
            self.calibrations = np.append(self.calibrations, "")
            self.offset_days = np.append(self.offset_days, 0)
            self.offsets = np.pad(self.offsets, [(0, 1), (0, 0)])
        return self.sources.tolist().index(source)

    def source_error(self, row: int) -> tuple[float, float]:
        """Return the scale and the power of a source's error."""
        belief = _belief(self.source_fit[row] + _prior(USUAL_SCALE) + POWER_PRIOR[:, None])
        return _scale(belief.sum(axis=0)), float(belief.sum(axis=1) @ POWERS)

    def batch_scale(self, row: int) -> float:
        """Return the scale on the error that a source's batches share.

        Rough readings hide that error for many walks, so it is first taken to be as rough as they.
        """
        return _scale(_belief(self.batch_fit[row] + _prior(self.source_error(row)[0])))

    @property
    def residual_scale(self) -> float:
        """The scale on how much residuals vary from one grazing to the next."""
        return _scale(_belief(self.residual_fit + _prior(USUAL_SCALE)))

    @property
    def noise_scale(self) -> float:
        """The scale on what happens to a paddock from day to day, unexplained."""
        return float(np.exp(self.roughness[0]))

    @property
    def measures_before_grazing(self) -> float:
        """The chance that a reading on a grazing's first day came before the stock went in."""
        return float((self.same_day[0] + 0.5) / (self.same_day[1] + 1))

    @property
    def sure_of_unseen(self) -> float:
        """How sure it is that stock graze unrecorded: from mob records, or from readings."""
        events = self.unseen[0].sum()
        return float(max(self.mobs_known[0], events / (events + 2)))

    def recorded_share(self, rotation_days: float) -> float:
        """Return about what share of recent grazings was recorded."""
        return float(min(self.recorded[0] / max(self.recorded[1], 1) * rotation_days, 1))

    @property
    def lapse(self) -> float:
        """How sure it is, from 0 to 1, that the grazing records have fallen behind the stock."""
        gap_days, earlier_days, grazings = self.gaps
        usual_days = earlier_days / max(grazings, 1)
        return float(np.clip(gap_days - USUAL_GAPS * usual_days, 0, 1))

    def unseen_rates(self, rotation_days: float, demand: float | None) -> Array:
        """Return the daily rate of unrecorded grazings at each readiness."""
        # Stock that are out must be eating somewhere, whether or not it is written down.
        share = np.clip(1 - self.recorded_share(rotation_days), 0.15, 1 if demand else 0.4)
        events, days = self.unseen
        level = (2 + events.sum()) / (2 * rotation_days / share + days @ READINESS_PRIOR)
        rates = (3 + events) / (3 / (level * READINESS_PRIOR) + days)
        return rates * (HOUSED_RATE if demand == 0 else 1)


def add_evidence(fit: Array, log_likelihood: Array) -> None:
    """Add readings, on the last axis, to a running fit that slowly forgets older ones."""
    fit *= np.exp(-log_likelihood.shape[-1] / MEMORY_READINGS)
    fit += log_likelihood.sum(axis=-1)
    fit -= fit.max()


def error_sd(
    stated_sd: Array | float, cover: Array, scale: Array | float, power: Array | float
) -> Array:
    """Return a reading's error at a cover. [kg DM/ha]"""
    return stated_sd * scale * (np.maximum(cover, 1000) / TYPICAL_COVER) ** power


def _prior(scale: float) -> Array:
    return -0.5 * (np.log(SCALES / scale) / SCALE_SD) ** 2


def _belief(log_density: Array) -> Array:
    density = np.exp(log_density - log_density.max())
    return density / density.sum()


def _scale(belief: Array) -> float:
    return float(np.sqrt(belief @ SCALES**2))
