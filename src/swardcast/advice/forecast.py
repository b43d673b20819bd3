"""The days ahead: growth against demand, the farm's average cover, and each paddock's."""

import numpy as np

from swardcast.advice import results
from swardcast.advice.view import View, tenths
from swardcast.twin.estimate import Estimate, Ranged
from swardcast.twin.run import draws_for
from swardcast.twin.what_if import what_if


def forecast(view: View, days: int) -> results.Forecast:
    """Return the next `days` days, with today's mobs."""
    inputs, demand = view.inputs, view.demand(view.inputs.on)
    rows, growths = [], []
    for day in what_if(inputs, view.ensemble, view.rotation, days, demand=view.removal):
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
    if demand:
        *_, day = what_if(inputs, view.ensemble, view.estimate, days)
    rested = Estimate(day.ensemble, view.paddocks, draws_for(inputs))
    growth = Ranged.of(np.mean(growths, axis=0))
    return results.Forecast(
        **view.heading,
        **view.weather_note,
        growth=tenths(growth.value),
        growth_low=tenths(growth.low),
        growth_high=tenths(growth.high),
        demand=tenths(demand),
        target_cover=view.shown(view.targets.cover) if view.targets else None,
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
