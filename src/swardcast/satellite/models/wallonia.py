"""The Walloon paper's method: the best of 31 learner settings on a consensus of variables."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from swardcast.learn.consensus import GH_OUTLIER, Components
from swardcast.learn.model_file import Arrays
from swardcast.learn.zoo.learned import Learned
from swardcast.learn.zoo.tuning import refit
from swardcast.ranges import INTERVAL
from swardcast.satellite.bands import BANDS
from swardcast.satellite.models import wallonia_findings as findings
from swardcast.satellite.models.columns import Rows
from swardcast.satellite.models.findings import Findings, Section
from swardcast.satellite.models.method import Columns, Model, Options, Prediction
from swardcast.satellite.models.samples import MIN_ROWS, RADAR, Samples, standard_name
from swardcast.satellite.models.validation import held_out
from swardcast.satellite.models.wallonia_trial import (
    Design,
    Trial,
    check_rows,
    imaged,
    within_range,
)
from swardcast.satellite.models.wallonia_variables import Variable, numeric_sources, sources, unseen

# The paper validates on 4,952 of its 16,577 rows.
HELD_OUT_SHARE = 0.3
BLOCK_ROWS = 8192


@dataclass(frozen=True)
class Wallonia(Model):
    """The winning learner on its variables.

    `errors` are the two ends of its range about a prediction, and `usual` are the same quantiles
    and the median of the measurements, for rows that are unlike any that it was fitted on.
    """

    name: str
    design: Design
    learned: Learned
    components: Components
    unit: float
    ceiling: float
    errors: np.ndarray
    usual: np.ndarray

    @classmethod
    def fit(cls, samples: Samples, options: Options) -> Self:
        return cls.winner_of(Trial.run(samples, options), options)

    @classmethod
    def winner_of(cls, trial: Trial, options: Options) -> Self:
        """Refit a trial's winner on all of its rows."""
        size, tuned = trial.search.winner
        chosen, y = trial.search.order[:size], trial.samples.observed
        x = trial.x[:, chosen]
        (learned,) = refit([tuned], x, y / trial.unit, seed=options.seed)
        tail = (1 - INTERVAL) / 2
        # Weibull's positions are those at which a new residual falls inside as often as it should.
        errors = np.nanquantile(
            y - trial.reading(tuned.out_of_fold), [tail, 1 - tail], method="weibull"
        )
        return cls(
            name=f"{tuned.setting.name} ({tuned})".removesuffix(" ()"),
            design=trial.design.take(chosen),
            learned=learned,
            components=Components.of(x),
            unit=trial.unit,
            ceiling=trial.ceiling,
            errors=np.array([min(errors[0], 0), max(errors[1], 0)]),
            usual=np.quantile(y, [tail, 0.5, 1 - tail]),
        )

    @classmethod
    def study(cls, samples: Samples, options: Options) -> tuple[Self, Findings]:
        if not options.hold_out:
            check_rows(imaged(samples))  # the last search takes them all
        training, aside, what = _set_aside(imaged(samples), options)
        trial = Trial.run(training, options)
        model = cls.winner_of(trial, options)
        found = findings.report(trial, model.predict, aside, what, seed=options.seed)
        if aside is None or options.hold_out:
            origin = "It is the winner above"
        else:
            trial = Trial.run(samples, options)
            model = cls.winner_of(trial, options)
            origin = f"The search was run again with {what} put back, and folds {trial.split}"
        text = f"{origin}: {model.name}, fitted on {len(trial.samples)} rows with "
        text += f"{', '.join(map(str, model.design.variables))}."
        if cloudy := len(samples) - len(imaged(samples)):
            text += f" Rows left out because they have no bands: {cloudy}."
        return model, replace(found, sections=[*found.sections, Section("The saved model", text)])

    def predict(self, columns: Columns) -> Prediction:
        variables = self.design.variables
        names = sources(variables)
        # Without a band of its own, the model still gives a value for each pixel of an image.
        rows = Rows(columns, names if set(names) & set(BANDS) else [*names, *BANDS, *RADAR])
        result = np.empty((3, rows.count))
        for part, own in rows.chunks(BLOCK_ROWS):
            values = self._predict(self.design.table(own))
            result[:, part] = np.where(unseen(own, numeric_sources(variables)), np.nan, values)
        return Prediction(*result.reshape(3, *rows.shape))

    def _predict(self, x: np.ndarray) -> np.ndarray:
        value = self.learned.predict(self.design.held(x)) * self.unit
        value = within_range(np.where(np.isnan(value), self.usual[1], value), self.ceiling)
        low, high = value + self.errors[:, None]
        strange = self.components.gh(x) > GH_OUTLIER
        low = np.where(strange, np.minimum(low, self.usual[0]), low)
        high = np.where(strange, np.maximum(high, self.usual[2]), high)
        return within_range(np.array([value, low, high]), self.ceiling)

    def reads(self, samples: Samples) -> list[str]:
        needed = sources(self.design.variables)
        return [name for name in samples.inputs if name in needed] or list(samples.inputs)

    def parts(self) -> tuple[dict[str, Any], Arrays]:
        settings = {
            "learner": self.name,
            "kind": self.learned.kind,
            "variables": self.design.variables,
            "unit": self.unit,
            "ceiling": self.ceiling,
        }
        arrays = {"summary": self.design.summary, "residuals": self.errors, "usual": self.usual}
        arrays |= {f"gh_{name}": array for name, array in asdict(self.components).items()}
        return settings, arrays | self.learned.arrays()

    @classmethod
    def from_parts(cls, settings: dict[str, Any], arrays: Arrays) -> Self:
        return cls(
            name=settings["learner"],
            design=Design([Variable(*each) for each in settings["variables"]], arrays["summary"]),
            learned=Learned.from_arrays(settings["kind"], arrays),
            components=Components(arrays["gh_centre"], arrays["gh_weights"], arrays["gh_shares"]),
            unit=float(settings["unit"]),
            ceiling=float(settings["ceiling"]),
            errors=arrays["residuals"],
            usual=arrays["usual"],
        )


def _set_aside(samples: Samples, options: Options) -> tuple[Samples, Samples | None, str]:
    """Return the rows to search on, those kept to validate on, and what the latter are.

    They are the named sites, or the one nearest the paper's share of the rows. At a single site
    they are that share of the dates, the latest, or failing that of the plots. The user's `group`
    takes the place of all three.
    """
    if options.hold_out:
        return *held_out(samples, options.hold_out), f"site {', '.join(options.hold_out)}"
    present = [name for name in ("site", "date", "plot") if name in samples.rows]
    for group in [standard_name(options.group)] if options.group else present:
        labels = samples.labels(group)
        names, counts = np.unique(labels, return_counts=True)
        if group == "site":
            chosen = names[[np.abs(counts / len(labels) - HELD_OUT_SHARE).argmin()]]
            what = f"site {chosen[0]}"
        else:
            chosen = names[len(names) - round(HELD_OUT_SHARE * len(names)) :]
            what = f"the last {len(chosen)} of {len(names)} {group}s"
        aside = np.isin(labels, chosen)
        if aside.sum() >= MIN_ROWS and (~aside).sum() >= 2 * MIN_ROWS:
            return samples.take(np.flatnonzero(~aside)), samples.take(np.flatnonzero(aside)), what
    return samples, None, ""
