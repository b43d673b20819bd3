"""Nitrogen advice: which paddocks, at what rate and when, or why not."""

from collections import Counter
from datetime import date
from typing import Any

import numpy as np

from swardcast.advice import nitrogen_reasons as reasons
from swardcast.advice import nitrogen_results as results
from swardcast.advice.ground import Ground
from swardcast.advice.nitrogen_choice import RATES, Choice, Chooser, Trial
from swardcast.advice.nitrogen_fitness import Fitness
from swardcast.advice.nitrogen_need import FeedGap
from swardcast.advice.response import Responder, Responses, responses
from swardcast.advice.view import View, tenths
from swardcast.nitrogen import arithmetic
from swardcast.twin.estimate import Ranged

LEAST_RESPONSE = 0.5  # a cost per kg means nothing below this [kg DM per kg N]
# These hold for a paddock whatever is decided for the rest, so they seldom explain the farm.
_OWN_CAUSES = ("shut", "being grazed", "graze first", "dressed lately")


def nitrogen(view: View, responder: Responder = responses) -> results.NitrogenAdvice:
    """Return the advice for the week that starts on the view's day."""
    settings, fitness, gap = view.inputs.settings, Fitness(view), FeedGap(view)
    expected = responder(view, RATES, [fit.spread_on for fit in fitness.paddocks])
    need = _need(view, gap)
    choices = Chooser(view, fitness, gap, expected).choose()
    figures = _Figures(view, gap, expected, choices)
    rows = [_paddock(view, fitness, figures, row) for row in range(len(choices))]

    advised = [row for row, choice in enumerate(choices) if choice.advised]
    cause = _farm_cause(choices, gap.unneeded)
    shown = advised or list(range(len(rows)))
    areas = [view.paddocks[row].area_ha for row in shown]
    growth = float(np.average(expected.growth[shown], weights=areas))
    rate = np.average([choices[row].trial.kg_n_ha for row in shown], weights=areas)
    kg_n = sum(row.kg_n_ha * row.area_ha for row in rows)
    waits = [row.ask_again for row in rows if row.cause == cause and row.ask_again]
    return results.NitrogenAdvice(
        **view.heading,
        **view.weather_note,
        spread=bool(advised),
        cause=cause,
        reason=reasons.reason(cause, fitness.rule),
        ask_again=min(waits, default=None),
        currency=settings.feed.currency,
        product=settings.nitrogen.product,
        area_ha=round(sum(areas), 2) if advised else 0,
        kg_n=tenths(kg_n),
        product_kg=tenths(kg_n / settings.nitrogen.product_n_share),
        cost=round(sum(row.cost for row in rows), 2),
        margin=round(sum(float(choices[row].trial.margin.mean()) for row in advised), 2),
        worth=results.Worth(**figures.worth(shown)),
        least_chance=settings.nitrogen.least_chance,
        bought_feed_cost=round(gap.feed_price, 3),
        guide_response=tenths(float(arithmetic.table_response(growth))),
        guide_extra_14_days=round(float(arithmetic.table_extra(rate, growth, 14))),
        method=expected.method,
        need=need,
        silage_wanted_kg=settings.nitrogen.silage_wanted_kg,
        soil_temperature_c=tenths(fitness.soil_temperature_c),
        law=_law(fitness),
        notes=reasons.notes(view, fitness.rule, fitness.tally, cause, short_soon=gap.short_soon),
        paddocks=rows,
    )


class _Figures:
    """The worth of the dressings that were tried, for one paddock or several together."""

    def __init__(
        self, view: View, gap: FeedGap, expected: Responses, choices: list[Choice]
    ) -> None:
        self._view, self._expected, self.choices = view, expected, choices
        self._feed_price, self._need_known = (
            gap.feed_price,
            gap.unneeded not in ("no walk", "no mob"),
        )
        self._arrivals = [self._arrives_by(row, each.trial) for row, each in enumerate(choices)]

    def worth(self, rows: list[int]) -> dict[str, Any]:
        trials = [self.choices[row].trial for row in rows]
        kg_n = np.array([self._view.paddocks[row].area_ha for row in rows])
        kg_n *= [trial.kg_n_ha for trial in trials]
        response = Ranged.of(kg_n @ np.array([trial.response for trial in trials]) / kg_n.sum())
        cost, all_n = sum(trial.cost for trial in trials), float(kg_n.sum())
        used, price = self._view.inputs.settings.nitrogen.utilisation, self._feed_price
        pays = np.sum([trial.margin for trial in trials], axis=0) > 0
        if len(rows) > 1 and not self.choices[rows[0]].advised:
            # Each of these was tried alone.
            pays = np.array([trial.margin > 0 for trial in trials])

        def feed_cost(per_kg_n: float) -> float | None:
            grows = per_kg_n >= LEAST_RESPONSE
            return (
                round(float(arithmetic.feed_cost(cost, all_n, per_kg_n, used)), 3)
                if grows
                else None
            )

        days = [self._arrivals[row].toordinal() for row in rows]
        return {
            "response": tenths(response.value),
            "response_low": tenths(response.low),
            "response_high": tenths(response.high),
            "arrives_by": date.fromordinal(round(np.average(days, weights=kg_n))),
            "feed_cost": feed_cost(response.value),
            "feed_cost_low": feed_cost(response.high),
            "feed_cost_high": feed_cost(response.low),
            "break_even_response": (
                round(float(arithmetic.break_even(cost, all_n, used, price)), 2) if price else None
            ),
            "chance_pays": round(float(pays.mean()), 2) if self._need_known else None,
        }

    def _arrives_by(self, row: int, trial: Trial) -> date:
        return self._expected.arrives_by(
            row, int(np.abs(np.subtract(RATES, trial.kg_n_ha)).argmin())
        )


def _paddock(view: View, fitness: Fitness, figures: _Figures, row: int) -> results.PaddockNitrogen:
    paddock, fit, choice = view.paddocks[row], fitness.paddocks[row], figures.choices[row]
    counted, known = fitness.tally.paddocks[paddock.id], fitness.tally.known
    rate = choice.trial.kg_n_ha * choice.advised
    reason = reasons.reason(choice.cause, fitness.rule)
    n_share = view.inputs.settings.nitrogen.product_n_share
    return results.PaddockNitrogen(
        name=paddock.name,
        area_ha=round(paddock.area_ha, 4),
        kg_n_ha=rate,
        reason=f"{reason} {reasons.CUT_BY[choice.cut_by]}" if choice.cut_by else reason,
        cause=choice.cause,
        spread_on=fit.spread_on if rate else None,
        spread_by=fit.spread_by if rate else None,
        ask_again=choice.ask_again,
        product_kg_ha=tenths(rate / n_share),
        cost=round(choice.trial.cost * choice.advised, 2),
        tried_kg_n_ha=choice.trial.kg_n_ha,
        clover_share=round(fit.clover_share, 2),
        last_dressed=fit.last_dressed,
        counted_kg_n_ha=tenths(counted.counted) if known else None,
        room_kg_n_ha=tenths(counted.room) if known else None,
        **figures.worth([row]),
    )


def _farm_cause(choices: list[Choice], unneeded: results.Cause | None) -> results.Cause:
    """Return the cause that decides for most paddocks. A lack of need outranks all but the law."""
    advised = [each.cause for each in choices if each.advised]
    causes = [each.cause for each in choices]
    shared = [cause for cause in causes if cause not in _OWN_CAUSES]
    cause = Counter(advised or shared or causes).most_common(1)[0][0]
    return cause if cause in results.LEGAL_CAUSES else unneeded or cause


def _need(view: View, gap: FeedGap) -> results.Need | None:
    if not gap.known:
        return None
    deficit = Ranged.of(gap.bought.sum(axis=0))
    days = (gap.ends[-1] - view.inputs.on).days
    ground = Ground(view, np.zeros(days))
    fed_kg = sum(
        m.head * ground.supplement_kg(m, n) for n in range(days) for m in ground.grazing[n]
    )
    return results.Need(
        until=gap.ends[-1],
        deficit_kg=round(deficit.value),
        deficit_low=round(deficit.low),
        deficit_high=round(deficit.high),
        starts=gap.starts,
        supplement_kg=round(fed_kg),
    )


def _law(fitness: Fitness) -> results.Law:
    rule, counted = fitness.rule, fitness.tally
    return results.Law(
        **{name: getattr(rule, name) for name in results.Law.model_fields if hasattr(rule, name)},
        year_from=counted.first,
        year_to=counted.last,
        counted_kg_n_ha=tenths(counted.farm.counted) if counted.known else None,
        room_kg_n_ha=tenths(counted.farm.room) if counted.known else None,
    )
