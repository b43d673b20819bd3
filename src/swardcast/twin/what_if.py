"""The ensemble run on into the future, on the same draws whatever is tried."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from swardcast.twin.day import Stepper
from swardcast.twin.ensemble import Ensemble
from swardcast.twin.estimate import Estimate
from swardcast.twin.inputs import Inputs
from swardcast.twin.members import Array
from swardcast.twin.run import draws_for

# Stock cannot take a farm below this share of its target residual.
BARE_SHARE = 0.6


class DayAhead(NamedTuple):
    """A day of a what-if run. Its ensemble changes in place when the next day is asked for."""

    ensemble: Ensemble
    average_cover: Array  # by member [kg DM/ha]
    growth: Array  # by member [kg DM/ha/d]


def what_if(
    inputs: Inputs, ensemble: Ensemble, today: Estimate, days: int, *, demand: Sequence[float] = ()
) -> Iterator[DayAhead]:
    """Run the days after `inputs.on`, leaving `ensemble` as it is.

    With a `demand` by day [kg DM/ha/d], that much is eaten off the farm, from every paddock in
    proportion. Without one, only grazings already in progress go on.
    """
    ensemble = deepcopy(replace(ensemble, checks=[]))
    stepper = Stepper(inputs, inputs.weather.ahead(inputs.on, days), draws_for(inputs))
    bare = BARE_SHARE * inputs.settings.residual_to_ground
    average = today.average_members
    for eaten in demand or [0.0] * days:
        growth = today.farm_mean(stepper.step(ensemble))
        if eaten:
            covers = ensemble.covers()
            wanted = np.maximum(average + growth - eaten, np.minimum(bare, average + growth))
            ensemble.set_covers(covers * (wanted / today.farm_mean(covers)))
        average = today.farm_mean(ensemble.covers())
        yield DayAhead(ensemble, average, growth)


def growth_ahead(
    inputs: Inputs,
    ensemble: Ensemble,
    today: Estimate,
    days: int,
    *,
    demand: float = 0.0,
    target: float = np.inf,
) -> Array:
    """Return the farm's growth by day and member, if its cover is kept where it is. [kg DM/ha/d]

    A plan or a budget keeps cover from running up or down, so that is the growth for it to use.
    But a `demand` above growth does eat a surplus, down to the `target` for average cover.
    """
    ensemble = deepcopy(replace(ensemble, checks=[]))
    stepper = Stepper(inputs, inputs.weather.ahead(inputs.on, days), draws_for(inputs))
    stepper.diary.removals.clear()
    covers, growth = ensemble.covers(), []
    above = np.maximum(covers - inputs.settings.residual_to_ground, 0)
    shares = above / max(today.farm_mean(above).mean(), 1)
    surplus, eaten = max(today.average_cover.value - target, 0), 0.0
    for _ in range(days):
        growth.append(today.farm_mean(stepper.step(ensemble)))
        eaten = min(max(eaten + demand - growth[-1].mean(), 0), surplus)
        ensemble.set_covers(covers - np.float32(eaten) * shares)
    return np.array(growth)


def following(
    inputs: Inputs, ensemble: Ensemble, today: Estimate, grazed: Array, cut_to: Array
) -> Iterator[Ensemble]:
    """Run a plan whose first day is `inputs.on`, and yield the ensemble at the end of each day.

    `grazed` is what stock take [kg DM/ha] and `cut_to` what a mower leaves (NaN: no cut), by day
    and by paddock of `today`. They stand in for whatever the records have in progress. The same
    ensemble is yielded each time, and `ensemble` is left as it is.
    """
    ensemble = deepcopy(replace(ensemble, checks=[]))
    weather = inputs.weather.ahead(inputs.on, len(grazed) - 1)
    stepper = Stepper(inputs, weather, draws_for(inputs))
    stepper.diary.removals.clear()
    bare = BARE_SHARE * inputs.settings.residual_to_ground
    for day, (eaten, mown) in enumerate(zip(grazed, cut_to, strict=True)):
        if day:
            stepper.step(ensemble)
        covers = ensemble.covers()
        before = np.fmin(covers[:, today.rows], mown[:, None])
        covers[:, today.rows] = np.maximum(before - eaten[:, None], np.minimum(before, bare))
        ensemble.set_covers(covers)
        yield ensemble
