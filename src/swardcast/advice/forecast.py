"""The days ahead: growth against demand, the farm's average cover, and each paddock's."""

from itertools import zip_longest
from statistics import fmean

import numpy as np

from swardcast.advice import results
from swardcast.advice.seasons import targets_on
from swardcast.advice.view import View, tenths
from swardcast.twin.estimate import Estimate, Ranged
from swardcast.twin.run import draws_for
from swardcast.twin.what_if import what_if


def forecast(view: View, days: int) -> results.Forecast:
    """Return the next `days` days, with the mobs as they are entered."""
    inputs, demands = view.inputs, view.demands_ahead(range(1, days + 1))
    taken = [each / inputs.settings.feed.utilisation for each in demands]
    last = targets_on(inputs.settings, inputs.on, demands[-1]) if any(demands[-1:]) else None
    rows, growths = [], []
    for day, demand in zip_longest(
        what_if(inputs, view.ensemble, view.rotation, days, demand=taken), demands
    ):
        cover, growth = Ranged.of(day.average_cover), Ranged.of(day.growth)
        growths.append(day.growth)
        rows.append(
            results.DayForecast(
                date=day.ensemble.day,
                average_cover=view.shown(cover.value),
                low=view.shown(cover.low),
                high=view.shown(cover.high),
                growth=tenths(growth.value),
                growth_low=tenths(growth.low),
                growth_high=tenths(growth.high),
                demand=tenths(demand),
            )
        )
    if any(demands):
        *_, day = what_if(inputs, view.ensemble, view.estimate, days)
    rested = Estimate(day.ensemble, view.paddocks, draws_for(inputs))
    growth = Ranged.of(np.mean(growths, axis=0))
    return results.Forecast(
        **view.heading,
        **view.weather_note,
        growth=tenths(growth.value),
        growth_low=tenths(growth.low),
        growth_high=tenths(growth.high),
        demand=tenths(fmean(demands)) if demands else None,
        target_cover=view.shown(last.cover) if last else None,
        residual=view.shown(inputs.settings.residual_to_ground),
        last_measured=max((each.date for each in inputs.observations), default=None),
        days=rows,
        paddocks=[
            results.PaddockForecast(
                name=paddock.name,
                area_ha=round(paddock.area_ha, 4),
                cover=view.shown(rested.cover[index]),
                low=view.shown(rested.low[index]),
                high=view.shown(rested.high[index]),
                growth=tenths(rested.growth[index]),
            )
            for index, paddock in enumerate(view.paddocks)
        ],
    )
