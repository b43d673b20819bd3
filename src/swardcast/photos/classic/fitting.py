"""Fit the dry matter model to weighed cuts, and measure its errors on visits left out."""

from collections.abc import Sequence
from itertools import product
from typing import Any, get_args

import numpy as np

from swardcast.errors import InputError
from swardcast.learn.metrics import r2
from swardcast.learn.splits import Fold, modulo
from swardcast.photos.classic import stepwise
from swardcast.photos.classic.dry_matter import (
    COVER,
    WEATHER,
    Division,
    DryMatter,
    Errors,
    Input,
    Quantity,
    Regression,
    Sample,
    blocks,
)
from swardcast.photos.classic.segmenter import Table
from swardcast.photos.labels import Cut
from swardcast.photos.scores import mass_errors
from swardcast.ranges import INTERVAL

MIN_CUTS = 10
CUTS_PER_INPUT = 3
MAX_MIXTURES = 20
MAX_FOLDS = 20
ONE_VISIT = "The model was fitted on one visit, so its ranges are at least the shipped model's."
CONSTANT = "Cover did not explain the cuts' totals, so from a photo alone the total is their mean."
UNSORTED = "Too few cuts were sorted, so the parts follow the shipped model."


def check_cuts(cuts: Sequence[Cut]) -> None:
    """Refuse cuts that no model can be fitted to."""
    if len(cuts) < MIN_CUTS:
        raise InputError(f"There are {len(cuts)} cuts, and the model needs {MIN_CUTS}. Add more.")
    if len({cut.total for cut in cuts}) == 1:
        raise InputError("Every cut weighs the same, so there is nothing to fit. Check the totals.")
    if (mixtures := len({cut.context.mixture for cut in cuts} - {None})) > MAX_MIXTURES:
        raise InputError(
            f"There are {mixtures} mixtures, and the limit is {MAX_MIXTURES}. "
            "Give similar ones the same name."
        )


def fit_dry_matter(
    samples: Sequence[Sample], cuts: Sequence[Cut], fallback: DryMatter | None = None
) -> tuple[DryMatter, dict[str, Table]]:
    """Return the model, and tables of its coefficients and errors.

    `fallback` divides the total if too few cuts were sorted. Cuts of one visit do not show the
    errors of other days, so its ranges are then the least.
    """
    weighed = np.array([cut.total for cut in cuts])
    totals, tables, errors = [], {}, []
    for inputs in _input_sets(samples):
        rows = [at for at, sample in enumerate(samples) if sample.has(inputs)]
        own, observed = [samples[at] for at in rows], weighed[rows]
        regression = _regression(own, observed, inputs)
        folds = _folds([cuts[at] for at in rows])
        unseen = np.empty(len(rows))
        for fold in folds:
            fitted = _regression([own[at] for at in fold.train], observed[fold.train], inputs)
            unseen[fold.test] = fitted.predict([own[at] for at in fold.test])
        totals.append((regression, _errors(observed, unseen)))
        name = _name(inputs)
        tables[f"Dry matter from {name}: coefficients"] = _coefficients(regression, own, observed)
        left_out = "visits" if _visits([cuts[at] for at in rows]) > 1 else "cuts of the one visit"
        errors.append(_scores(name, "training", observed, regression.predict(own)))
        errors.append(_scores(name, f"test: {left_out} left out", observed, unseen))
    tables["Dry matter: errors (kg DM/ha)"] = errors

    notes = [] if totals[-1][0].terms else [CONSTANT]
    rows = [at for at, cut in enumerate(cuts) if cut.clover is not None and cut.total > 0]
    if fallback and len(rows) < MIN_CUTS:
        division, part_errors = fallback.division, fallback.part_errors
        notes.append(UNSORTED)
    else:
        # The last regression is on cover alone: it has every cut, and errs the most.
        own, sorted_cuts = [samples[at] for at in rows], [cuts[at] for at in rows]
        division = _division(own, sorted_cuts)
        part_errors = _part_errors(own, sorted_cuts, unseen[rows])
    if fallback and _visits(cuts) == 1:
        totals = [(fit, ends.joined(fallback.totals[-1][1])) for fit, ends in totals]
        part_errors = {
            part: ends.joined(fallback.part_errors[part]) for part, ends in part_errors.items()
        }
        notes.append(ONE_VISIT)
    model = DryMatter(totals=totals, division=division, part_errors=part_errors, notes=tuple(notes))
    return model, tables


def _input_sets(samples: Sequence[Sample]) -> list[tuple[Input, ...]]:
    """Return the sets of inputs that enough cuts have, from the fullest down to cover alone."""
    weather = tuple(name for name in WEATHER if len(_values(samples, name)) > 1)
    mixture: tuple[Input, ...] = ("mixture",) if len(_values(samples, "mixture")) > 1 else ()
    sets = dict.fromkeys(COVER + w + m for w, m in product((weather, ()), (mixture, ())))
    return [
        inputs
        for inputs in sets
        if sum(sample.has(inputs) for sample in samples)
        >= max(MIN_CUTS, CUTS_PER_INPUT * len(inputs))
    ]


def _values(samples: Sequence[Sample], name: str) -> list[Any]:
    return sorted({getattr(sample, name) for sample in samples} - {None})


def _name(inputs: Sequence[Input]) -> str:
    has = {"cover": True, "weather": set(WEATHER) & set(inputs), "mixture": "mixture" in inputs}
    return ", ".join(name for name in has if has[name])


def _visits(cuts: Sequence[Cut]) -> int:
    return len({cut.visit for cut in cuts})


def _folds(cuts: Sequence[Cut]) -> list[Fold]:
    return modulo([cut.visit for cut in cuts] if _visits(cuts) > 1 else range(len(cuts)), MAX_FOLDS)


def _regression(
    samples: Sequence[Sample], weighed: np.ndarray, inputs: Sequence[Input]
) -> Regression:
    mixtures = _values(samples, "mixture") if "mixture" in inputs else []
    columns = blocks(samples, inputs, mixtures)
    terms = stepwise.select(columns, weighed)
    numbers = [name for name in inputs if name != "mixture"]
    return Regression.model_validate(
        {
            "spans": {name: (columns[name].min(), columns[name].max()) for name in numbers},
            "mixtures": mixtures,
            "terms": terms,
            "coefficients": stepwise.solve(stepwise.design(columns, terms), weighed)[0].tolist(),
            "limits": (weighed.min() / 2, weighed.max() * 1.5),
        }
    )


def _errors(observed: np.ndarray, unseen: np.ndarray) -> Errors:
    """Take the range from errors on visits left out. Few cuts push its ends outwards."""
    misses = np.sqrt(observed) - np.sqrt(unseen)
    down, up = np.quantile(misses, [(1 - INTERVAL) / 2, (1 + INTERVAL) / 2], method="weibull")
    return Errors(down=min(down, 0), up=max(up, 0))


def _weighed_parts(cuts: Sequence[Cut]) -> dict[Quantity, np.ndarray]:
    green, clover, dead = np.array([(cut.green, cut.clover, cut.dead) for cut in cuts], float).T
    share = clover / [cut.total for cut in cuts]
    return {"green": green, "clover": clover, "dead": dead, "clover_share": share}


def _division(samples: Sequence[Sample], cuts: Sequence[Cut]) -> Division:
    parts = _weighed_parts(cuts)
    dead = parts["dead"] / [cut.total for cut in cuts]
    clover = parts["clover"] / np.maximum(parts["clover"] + parts["green"], 1e-9)
    dead_line, _ = _rising_line([sample.soil_cover for sample in samples], dead)
    clover_line, correlation = _rising_line([sample.clover_of_green for sample in samples], clover)
    return Division(dead_share=dead_line, clover_of_living=clover_line, correlation=correlation)


def _rising_line(cover: list[float], share: np.ndarray) -> tuple[tuple[float, float], float]:
    """Return intercept and slope, and the correlation. More cover never means less mass."""
    (cover_spread, joint), (_, share_spread) = np.cov(cover, share, bias=True)
    slope = max(joint, 0) / max(cover_spread, 1e-12)
    correlation = joint / max(np.sqrt(cover_spread * share_spread), 1e-12)
    return (share.mean() - slope * np.mean(cover), slope), correlation


def _part_errors(
    samples: Sequence[Sample], cuts: Sequence[Cut], unseen_totals: np.ndarray
) -> dict[Quantity, Errors]:
    unseen: dict[int, dict[Quantity, float]] = {}
    for fold in _folds(cuts):
        division = _division([samples[at] for at in fold.train], [cuts[at] for at in fold.train])
        unseen |= {at: division.parts(samples[at], unseen_totals[at]) for at in fold.test}
    weighed = _weighed_parts(cuts)
    return {
        name: _errors(weighed[name], np.array([unseen[at][name] for at in sorted(unseen)]))
        for name in get_args(Quantity)
    }


def _coefficients(regression: Regression, samples: Sequence[Sample], weighed: np.ndarray) -> Table:
    levels = [f"mixture {name}" for name in regression.mixtures[1:]]
    names = ["intercept"] + [
        " x ".join(factors)
        for term in regression.terms
        for factors in product(*(levels if name == "mixture" else [name] for name in term))
    ]
    figures = stepwise.significance(regression.columns(samples), weighed)
    return [
        {"term": name}
        | {
            head: float(f"{x:.3g}")
            for head, x in zip(("estimate", "SE", "t", "p"), row, strict=True)
        }
        for name, row in zip(names, figures, strict=True)
    ]


def _scores(inputs: str, rows: str, observed: np.ndarray, predicted: np.ndarray) -> dict[str, Any]:
    errors = mass_errors(observed, predicted)
    return {
        "inputs": inputs,
        "set": rows,
        "cuts": len(observed),
        "RMSE": round(errors["rmse"]),
        "NRMSE (%)": round(errors["nrmse"], 1),
        "MAE": round(errors["mae"]),
        "MARE (%)": round(errors["mare"], 1),
        "R2": round(r2(observed, predicted), 2) if np.ptp(observed) else None,
    }
