"""Predicting every measurement of a trial folder."""

from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from swardcast.errors import InputError
from swardcast.growth.calibration_file import Calibration
from swardcast.growth.trials import Trials, read_trials
from swardcast.tables.cells import quoted


def simulate(trials: Trials | str | Path, calibration: Calibration | None = None) -> pd.DataFrame:
    """Return the rows of observed.csv with `predicted`, which never depends on `value`.

    A calibration applies to its own site, and adds `low` and `high`: the 80 % range of a new
    measurement, for the variables that it was fitted to.
    """
    trials = trials if isinstance(trials, Trials) else read_trials(trials)
    calibrated = trials.at(calibration.site) if calibration else []
    if calibration and not calibrated:
        raise InputError(
            f"The calibration is for {quoted(calibration.site)}, which has no rows in this folder "
            "of a variable that the model predicts.\n"
            "Leave it out, or calibrate one of the folder's sites."
        )
    predicted, spread = np.full((2, len(trials.day)), np.nan)
    for protocol in trials.protocols:
        rows = protocol.rows
        if calibration and protocol in calibrated:
            members = protocol.predict(protocol.parameters(None, **calibration.members()))
            predicted[rows], spread[rows] = calibration.expected(members, trials.variable[rows])
        else:
            predicted[rows] = protocol.predict(protocol.parameters())[:, 0]
    if not calibration:
        return observed_rows(trials, predicted=predicted)
    low, high = np.maximum(predicted - spread, 0), predicted + spread
    return observed_rows(trials, predicted=predicted, low=low, high=high)


def observed_rows(trials: Trials, **results: NDArray[np.float64]) -> pd.DataFrame:
    """Return the rows of observed.csv, with a further column for each result."""
    observed = trials.observed
    frame = pd.DataFrame({name: observed.text(name) for name in observed.headings})
    frame["date"] = pd.to_datetime(trials.day)
    frame["variable"] = trials.variable
    frame["period_days"] = trials.period_days
    frame["value"] = np.array(observed.numbers("value", words=True), float)
    return frame.assign(**{name: values.round(2) for name, values in results.items()})
