"""The calls behind `swardcast response`: datasets, and the metamodel that learns from them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from swardcast.api.files import File, check_outputs, write_frame
from swardcast.errors import InputError
from swardcast.extras import require
from swardcast.farm.days import Day, as_day
from swardcast.growth.calibration_file import Calibration
from swardcast.learn import metrics
from swardcast.nitrogen import dataset_file, metamodel
from swardcast.nitrogen.dataset import (
    LEAST_RESPONSE,
    WINDOW_DAYS,
    Dataset,
    Factorial,
    Paddocks,
    build_dataset,
)
from swardcast.nitrogen.dataset_weather import Place
from swardcast.nitrogen.metamodel import Metamodel
from swardcast.tables import Source

__all__ = ["Factorial", "Place", "adapt", "dataset", "dressings_on", "predict", "train"]

MOST_SEED = 2**32 - 1


@dataclass(frozen=True)
class Predictions:
    """The rows with `predicted`, `low`, `high` and `unlike_training`, and any scores."""

    rows: pd.DataFrame
    scores: dict[str, float]
    notes: tuple[str, ...]


def dataset(
    weather: Source | Place,
    *,
    output: File | None = None,
    factorial: Factorial | None = None,
    keep_small: bool = False,
    calibration: File | None = None,
) -> Dataset:
    """Simulate the response to each dressing of a factorial, in each year of a weather record.

    Parameters
    ----------
    weather : path, DataFrame or Place
        Use `Place.read` for a file that needs a latitude, headings or a date order.
    output : path, optional
        A .parquet or .csv file to write.
    keep_small : bool
        Keep responses under 2 kg DM per kg N, which the paper leaves out.
    calibration : path, optional
        A file from `growth calibrate`.
    """
    check_outputs([weather, calibration], output)
    if output:
        dataset_file.check_name(Path(output))
    place = as_place(weather)
    least = -np.inf if keep_small else LEAST_RESPONSE
    built = build_dataset(place, factorial, least_response=least, calibrated=_best(calibration))
    if not len(built):
        raise InputError(
            f"No response at {place.name} reaches {LEAST_RESPONSE:g} kg DM per kg N.\n"
            "Choose other months, or keep them all with --keep-small."
        )
    if output:
        dataset_file.write_dataset(built, Path(output))
    return built


def dressings_on(
    weather: Source | Place,
    on: Day,
    *,
    factorial: Factorial | None = None,
    calibration: File | None = None,
) -> Dataset:
    """Return a factorial's soils and rates on one day, for `predict`. It needs no later weather."""
    place, day = as_place(weather), as_day(on)
    paddocks = Paddocks(place, factorial or Factorial(), _best(calibration))
    if (day - place.weather.start).days < 365 or not paddocks.is_recorded(day, 0):
        last = place.weather.dates[-1]
        raise InputError(
            f"A dressing on {day} needs a year of weather before it, with the last {WINDOW_DAYS} "
            f"days recorded.\n{place.name} runs from {place.weather.start} to {last}. "
            "Choose another day, or add the weather."
        )
    return paddocks.dataset([day])


def train(
    rows: Source | Dataset,
    *,
    output: File | None = None,
    seed: int = 0,
    date_order: str | None = None,
) -> Metamodel:
    """Train the metamodel on a dataset, of which the last two years decide when to stop."""
    _check_training([rows], output, seed)
    model = metamodel.train(
        dataset_file.read_dataset(rows, date_order=date_order), seed=seed, progress=True
    )
    if output:
        metamodel.save(model, Path(output))
    return model


def adapt(
    model: File | Metamodel,
    rows: Source | Dataset,
    *,
    output: File | None = None,
    seed: int = 0,
    date_order: str | None = None,
) -> Metamodel:
    """Fine-tune a metamodel on another climate's dataset, searching on its last two years."""
    _check_training([model, rows], output, seed)
    origin, target = _loaded(model), dataset_file.read_dataset(rows, date_order=date_order)
    tuned = metamodel.adapt(origin, target, seed=seed, progress=True)
    if output:
        metamodel.save(tuned, Path(output))
    return tuned


def predict(
    model: File | Metamodel,
    rows: Source | Dataset,
    *,
    output: File | None = None,
    date_order: str | None = None,
) -> Predictions:
    """Predict each row's response in kg DM per kg N, with its 80% range where one is known."""
    check_outputs([model, rows], output)
    if output and Path(output).suffix.lower() != ".csv":
        raise InputError(f"Predictions are written as CSV, so {output} must end in .csv.")
    model = _loaded(model)
    asked = dataset_file.read_dataset(rows, responses=False, date_order=date_order)
    predicted, margin = model.predict_rows(asked).astype(float), model.margin(asked.scalars)
    ends = {"predicted": predicted, "low": predicted - margin, "high": predicted + margin}
    reasons = _unlike_training(model, asked)
    for name in ("low", "high"):
        ends[name][reasons != ""] = np.nan
    table = asked.rows.assign(
        date=asked.rows["date"].dt.date,
        response=asked.response.astype(float).round(3),
        **{name: values.clip(min=0).round(3) for name, values in ends.items()},
        unlike_training=reasons,
    )
    notes, scores = [], {}
    if len(unlike := table.loc[table["unlike_training"] != "", "unlike_training"]):
        notes.append(
            f"{len(unlike):,} of {len(table):,} rows are unlike those the model learnt from, "
            f"mostly in {unlike.mode()[0]}. They get no range: adapt it on rows like them."
        )
    if table["response"].notna().any():
        scores = metrics.scores(table["response"], table["predicted"])
        if len(ranged := table.dropna(subset=["response", "low"])):
            scores["coverage"] = metrics.coverage(ranged["response"], ranged["low"], ranged["high"])
        if seen := model.years_seen(asked):
            notes.append(f"The model has seen {seen} of these years, so its scores flatter it.")
    else:
        del table["response"]
    if output:
        write_frame(output, table)
    return Predictions(table, scores, tuple(notes))


def as_place(weather: Source | Place) -> Place:
    """Return a place as it is, or read one from a file that states its latitude."""
    return weather if isinstance(weather, Place) else Place.read(weather)


def _unlike_training(model: Metamodel, asked: Dataset) -> np.ndarray:
    """Name an input outside the model's experience, or else a place that it was not fitted at."""
    means = asked.windows.mean(axis=1, keepdims=True)[asked.window]
    inputs = np.array(model.outside(means, asked.scalars))
    elsewhere = model.elsewhere(asked.rows["latitude"])
    return np.where((inputs == "") & elsewhere, "latitude", inputs)


def _best(calibration: File | None) -> Mapping[str, float]:
    return Calibration.load(Path(calibration)).best if calibration else {}


def _loaded(model: File | Metamodel) -> Metamodel:
    return model if isinstance(model, Metamodel) else metamodel.load(Path(model))


def _check_training(sources: list[object], output: File | None, seed: int) -> None:
    require("neural", "The nitrogen metamodel")
    check_outputs(sources, output)
    if not 0 <= seed <= MOST_SEED:
        raise InputError(f"--seed must be from 0 to {MOST_SEED}, not {seed}.")
