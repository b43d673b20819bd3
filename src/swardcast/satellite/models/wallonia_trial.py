"""One run of the Walloon search on a table of samples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from swardcast.errors import InputError
from swardcast.learn.consensus_search import Search, search
from swardcast.learn.splits import modulo
from swardcast.satellite.models.columns import Rows
from swardcast.satellite.models.method import Options
from swardcast.satellite.models.samples import MIN_ROWS, Samples
from swardcast.satellite.models.validation import Split, split_by
from swardcast.satellite.models.wallonia_variables import (
    Variable,
    compute,
    sources,
    unseen,
    variables_for,
)

FOLDS, QUICK_FOLDS = 19, 4
SUBSETS, QUICK_SUBSETS = 5, 2
MAX_ROWS = 100_000
# The paper's grids suit heights in mm with this standard deviation, so any target is given it.
PAPER_SPREAD = 26.69
# The most that the paper's plate meter reads, by the unit that ends a target's name.
METER_RANGE = {"mm": 250.0, "cm": 25.0}


class Design(NamedTuple):
    """Variables, with the least, median and greatest training value of each as `summary`."""

    variables: list[Variable]
    summary: np.ndarray

    def take(self, positions: np.ndarray) -> "Design":
        """Return some of the variables."""
        return Design([self.variables[at] for at in positions], self.summary[:, positions])

    def table(self, rows: "Rows | pd.DataFrame") -> np.ndarray:
        """Return the variables of some rows, with medians in the gaps."""
        rows = rows if isinstance(rows, Rows) else Rows(rows, sources(self.variables))
        values = compute(self.variables, rows)
        return np.where(np.isnan(values), self.summary[1], values)

    def held(self, x: np.ndarray) -> np.ndarray:
        """Hold variables to their training range: cubes and exponentials extrapolate wildly."""
        return x.clip(self.summary[0], self.summary[2])


@dataclass(frozen=True)
class Trial:
    """The rows that were used, their variables `x`, the folds, and what the search found.

    Learners see the target divided by `unit`. Their predictions are held between 0 and `ceiling`.
    """

    samples: Samples
    design: Design
    x: np.ndarray
    unit: float
    ceiling: float
    split: Split
    search: Search

    @classmethod
    def run(cls, samples: Samples, options: Options, sizes: Sequence[int] = ()) -> Self:
        """Select and tune on these samples. `sizes` take the place of the breakpoints."""
        samples = imaged(samples)
        check_rows(samples)
        variables = variables_for(samples)
        values = compute(variables, Rows(samples.rows, sources(variables)))
        varying = np.flatnonzero(np.fmax.reduce(values) > np.fmin.reduce(values))
        if not len(varying):
            raise InputError(f"No input of {samples.file} varies between rows. Check the columns.")
        summary = np.nanquantile(values[:, varying], [0, 0.5, 1], axis=0)
        design = Design([variables[at] for at in varying], summary)
        x, y = design.table(samples.rows), samples.observed
        unit = float(y.std(ddof=1)) / PAPER_SPREAD or 1.0
        split = _split(samples, options)
        subsets = sizes or (QUICK_SUBSETS if options.quick else SUBSETS)
        found = search(x, y / unit, split.folds, subsets=subsets, seed=options.seed)
        ceiling = max(METER_RANGE.get(samples.target.rpartition("_")[2], 0), float(y.max()))
        return cls(samples, design, x, unit, ceiling, split, found)

    def reading(self, learned: np.ndarray) -> np.ndarray:
        """Return a learner's output in the target's unit and range."""
        return within_range(learned * self.unit, self.ceiling)


def within_range(values: np.ndarray, ceiling: float) -> np.ndarray:
    """Bring values back to the nearest that the meter could have read."""
    return np.clip(values, 0, ceiling)


def check_rows(samples: Samples) -> None:
    """Refuse too few or too many rows to fit on."""
    if not MIN_ROWS <= len(samples) <= MAX_ROWS:
        raise InputError(
            f"The wallonia method takes {MIN_ROWS} to {MAX_ROWS:,} rows with an image, and has "
            f"{len(samples):,} of {samples.file} to fit on. Use the default method."
        )


def imaged(samples: Samples) -> Samples:
    """Leave out the rows under cloud, as the paper does."""
    cloudy = unseen(Rows(samples.rows, samples.inputs), samples.numeric_inputs)
    return samples.take(np.flatnonzero(~cloudy))


def _split(samples: Samples, options: Options) -> Split:
    """Return folds by the user's group or by date or, with too few of those, by the next best."""
    folds = QUICK_FOLDS if options.quick else FOLDS
    choices = [("date", 3), ("site", 3), ("plot", 3), ("date", 2), ("site", 2)]
    for group, fewest in [(options.group, 3), *choices] if options.group else choices:
        try:
            split = split_by(samples, group, folds)
        except InputError:
            continue
        if len(split.folds) >= fewest:
            return split
    return Split("row", modulo(np.arange(len(samples)), folds))
