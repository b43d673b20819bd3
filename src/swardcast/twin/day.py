"""One day of the twin, in a fixed order: events, growth, then walks, then the other sources."""

from bisect import bisect_right
from datetime import date, timedelta
from itertools import groupby

import numpy as np

from swardcast.farm.decisions import shut_on
from swardcast.farm.records import Fertiliser, Irrigation, Observation
from swardcast.growth import model
from swardcast.twin import calibrated, clover, correction, grazings, mixture, roster, terms
from swardcast.twin.causes import density
from swardcast.twin.ensemble import CHECK, HISTORY_DAYS, OTHER, RECORDED, Ensemble
from swardcast.twin.inputs import SPIN_UP_DAYS, Diary, Inputs, Removal
from swardcast.twin.lessons import error_sd
from swardcast.twin.members import Array, Draws, both_of_pairs
from swardcast.weather.series import Weather

# Recent growth is a running mean whose days are as old, on average, as those of a week.
GROWTH_MEMORY_DAYS = 4
# No stock get into a shut paddock, but silage may be cut with no record: a share of the usual rate.
UNSEEN_WHEN_SHUT: dict[str | None, float] = {None: 1.0, "silage": 0.05}


class Stepper:
    """Takes an ensemble through the days of `weather`, which has one series for each pair."""

    def __init__(self, inputs: Inputs, weather: Weather, draws: Draws) -> None:
        self.inputs, self.draws, self.settings = inputs, draws, inputs.settings
        self.weather = both_of_pairs(weather)
        self.diary = Diary(inputs, weather.start, weather.start + timedelta(weather.days - 1))
        self.base = roster.base_parameters(self.settings)
        self.target = self.settings.residual_to_ground
        self._demand_days = sorted(inputs.demand)

    def step(self, ensemble: Ensemble) -> Array:
        """Run the next day, and return its growth by run, paddock and member. [kg DM/ha]

        Past the day asked about, nothing is grazed but what the records have in progress.
        """
        day = ensemble.day = ensemble.day + timedelta(1)
        if day in self.diary.paddock_changes:
            roster.change_paddocks(ensemble, self.settings, self.inputs.book, self.draws)
        paddocks, rows = ensemble.paddocks, ensemble.rows()
        if not rows:
            return ensemble.covers()
        rotation_days = self.settings.targets.rotation_days
        demand = self._demand(day)
        if (day - self.inputs.start).days >= SPIN_UP_DAYS:
            paddock_days = len(rows) * grazings.pace(ensemble, demand)
            grazings.age_habits(ensemble.lessons, paddock_days, rotation_days)
        ensemble.lessons.mobs_known[0] = demand is not None
        rates = ensemble.lessons.unseen_rates(rotation_days, demand)
        removals = {
            rows[key]: each for key, each in self.diary.removals[day].items() if key in rows
        }
        grazed = [each.days_left for each in removals.values() if not each.is_cut]
        grazings.note_gap(ensemble.lessons, grazed, demand)
        starting = [row for row in removals if np.isnan(paddocks.leave[row, 0])]

        growth = self._grow(ensemble, rows, *self._defoliate(ensemble, removals, rates))
        for event in self.diary.probable_events[day]:
            grazings.suspect(ensemble, event, self.target, self.draws)
        if readings := [each for each in self.diary.observations[day] if each.paddock_id in rows]:
            self._observe(ensemble, rows, readings, starting, rates)
        if shares := [each for each in self.diary.clover[day] if each.paddock_id in rows]:
            clover.observe(ensemble, shares, self.settings.sward.clover_share)

        expected = mixture.blend(ensemble.covers(), ensemble.counted_chance())
        paddocks.history[:, day.toordinal() % HISTORY_DAYS, 0] = expected
        paddocks.history[:, day.toordinal() % HISTORY_DAYS, 1] = paddocks.growth.mean(axis=1)
        return growth

    def _demand(self, day: date) -> float | None:
        known = bisect_right(self._demand_days, day)
        return self.inputs.demand[self._demand_days[known - 1]] if known else None

    def _defoliate(
        self, ensemble: Ensemble, removals: dict[int, Removal], rates: Array
    ) -> tuple[Array, Array]:
        """Return the cover that grazing, and cutting, leave in each lane. NaN means none."""
        day, paddocks = ensemble.day, ensemble.paddocks
        graze_to, cut_to = np.full((2, *ensemble.sward.shape[1:]), np.nan, np.float32)
        if removals:
            graze_to[RECORDED], cut_to[RECORDED] = grazings.recorded_removals(
                ensemble, removals, self.target, self.draws
            )
        if day <= self.inputs.on:
            demand = self._demand(day)
            resting = ~paddocks.unknown * grazings.pace(ensemble, demand)
            if shut := shut_on(self.inputs.shut, day):
                resting *= [UNSEEN_WHEN_SHUT.get(shut.get(key), 0) for key in paddocks.ids.tolist()]
            resting[list(removals)] = 0
            if demand:
                recorded = ensemble.lessons.recorded_share(self.settings.targets.rotation_days)
                resting *= grazings.appetite(
                    ensemble, rates, resting, self.target, demand, recorded
                )
            graze_to[OTHER] = grazings.unseen_grazings(
                ensemble, rates, resting, self.target, self.draws
            )
            graze_to[OTHER, list(removals)] = np.nan
        return np.concatenate(graze_to), np.concatenate(cut_to)

    def _grow(
        self, ensemble: Ensemble, rows: dict[str, int], graze_to: Array, cut_to: Array
    ) -> Array:
        day, paddocks, draws = ensemble.day, ensemble.paddocks, self.draws
        noise_scale = np.float32(ensemble.lessons.noise_scale)
        ensemble.farm_terms = terms.drift_farm(ensemble.farm_terms, draws, day)
        paddocks.terms = terms.drift_paddocks(paddocks.terms, draws, paddocks.keys, day)
        farm_terms = np.tile(ensemble.farm_terms, 2)
        left = np.fmin(model.cover(ensemble.lanes), np.fmin(graze_to, cut_to))
        events = model.Events(
            graze_to=graze_to,
            cut_to=cut_to,
            kg_n_ha=_amounts(self.diary.fertiliser[day], "available_kg_n_ha", rows),
            irrigation_mm=_amounts(self.diary.irrigation[day], "mm", rows),
        )
        base = clover.learnt(self.base, ensemble, runs=2)
        growth: Array = model.advance(
            ensemble.lanes,
            terms.parameters(base, farm_terms, left, np.tile(paddocks.terms, (2, 1, 1))),
            self.weather.part(day, 1),
            events,
            latitude=self.settings.latitude,
            outputs=("growth",),
        )["growth"].reshape(ensemble.sward.shape[1:])
        extra = terms.EXTRA.of(farm_terms)
        noise_sd = noise_scale * terms.daily_noise_sd(growth)
        covers = ensemble.covers() + extra + noise_sd * draws.own(paddocks.keys, day, "noise")
        if day <= self.inputs.on:
            roster.hold_unknown(ensemble, covers, self.target, draws)
        ensemble.set_covers(covers)
        growth = growth + extra
        weight = paddocks.other_chance.astype(np.float32)[:, None]
        expected = growth[RECORDED] + weight * (growth[OTHER] - growth[RECORDED]).mean(1)[:, None]
        paddocks.growth += (expected - paddocks.growth) / GROWTH_MEMORY_DAYS
        return growth

    def _observe(
        self,
        ensemble: Ensemble,
        rows: dict[str, int],
        readings: list[Observation],
        starting: list[int],
        rates: Array,
    ) -> None:
        """Take in a day's readings. `starting` are the rows whose grazing or cut began today."""
        paddocks, lessons = ensemble.paddocks, ensemble.lessons
        after_removal = ensemble.covers()[RECORDED]
        measured_first: list[int] = []
        readings = sorted(readings, key=_batch)
        for _, group in groupby(readings, key=_batch):
            by_row = {rows[each.paddock_id]: each for each in group}
            batch, batch_rows = list(by_row.values()), np.array(list(by_row))
            unsure = [row for row in starting if row in by_row]
            starting = [row for row in starting if row not in by_row]
            paddocks.other_chance[unsure] = lessons.measures_before_grazing
            checks = self._expect(ensemble, batch_rows, batch)
            measured_first += [row for row in unsure if _came_first(ensemble, row, by_row[row])]
            causes, grazed = correction.correct(ensemble, batch_rows, batch, rates, self.draws)
            verdicts = np.stack([causes.growth + causes.other - grazed, grazed, causes.bad])
            checks["verdict"] = np.where(checks["since"] == 0, 3, verdicts.argmax(axis=0))
            checks["grazed_chance"] = grazed
            checks["growth"] = paddocks.growth[batch_rows].mean(axis=1)
            stated_sd, scale, power, _ = calibrated.stated_errors(lessons, batch)
            checks["sd"] = error_sd(stated_sd, checks["value"], scale, power)
            ensemble.checks.append(checks)
        if measured_first:
            covers = ensemble.covers()
            for row in measured_first:
                # Today's share of the grazing, reckoned again from the corrected cover.
                days_left = self.diary.removals[ensemble.day][paddocks.ids[row]].days_left
                leave = paddocks.leave[row] if days_left > 1 else after_removal[row]
                covers[:, row] -= np.maximum(covers[:, row] - leave, 0) / days_left
            ensemble.set_covers(covers)

    def _expect(self, ensemble: Ensemble, rows: np.ndarray, batch: list[Observation]) -> np.ndarray:
        """Note what the twin expects of a batch before it sees the values."""
        paddocks, lessons, one = ensemble.paddocks, ensemble.lessons, batch[0]
        source = lessons.source_row(one.source)
        covers, chance = ensemble.covers()[:, rows], paddocks.other_chance[rows]
        stated_sd, scale, power, batch_sd = calibrated.stated_errors(lessons, batch)
        sd = np.hypot(
            error_sd(stated_sd[:, None], covers, scale, power), np.hypot(batch_sd, one.lasting_sd)
        )
        readings = covers + sd * self.draws.own(paddocks.keys[rows], one.date, "expected error")
        checks = np.zeros(len(rows), CHECK)
        checks["day"], checks["source"] = one.date.toordinal(), source
        checks["paddock_id"], checks["since"] = paddocks.ids[rows], paddocks.measured_on[rows]
        checks["value"] = [each.value for each in batch]
        checks["estimate"] = mixture.blend(covers, mixture.lean(chance))
        checks["low"], checks["high"] = mixture.bounds(readings, chance)
        return checks


def _batch(observation: Observation) -> tuple[bool, str, str]:
    # Walks go first. A rough reading cannot tell grazed from ungrazed, and would blur the two.
    return bool(observation.calibration), observation.source, observation.batch


def _came_first(ensemble: Ensemble, row: int, observation: Observation) -> bool:
    """Decide whether a reading was taken before today's grazing or cut began.

    If it was, the two runs change places, and the caller takes the grass off afterwards.
    """
    paddocks, lessons = ensemble.paddocks, ensemble.lessons
    covers, chance = ensemble.covers()[:, row], paddocks.other_chance[row]
    fit = density(observation.value - covers.mean(axis=1), covers.var(axis=1) + observation.sd**2)
    before = bool(chance * fit[OTHER] > (1 - chance) * fit[RECORDED])
    if not observation.calibration:
        lessons.same_day += [before, 1]
    paddocks.other_chance[row] = 0 if before else grazings.WRONG_RECORD
    if before:
        ensemble.sward[:, :, row] = ensemble.sward[:, ::-1, row].copy()
    return before


def _amounts(
    records: list[Fertiliser] | list[Irrigation], field: str, rows: dict[str, int]
) -> Array | None:
    """Return a day's dressings or waterings for the lanes of both runs."""
    if not records:
        return None
    amounts = np.zeros(len(rows), np.float32)
    for record in records:
        if record.paddock_id in rows:
            amounts[rows[record.paddock_id]] += getattr(record, field)
    return np.tile(amounts, 2)[None, :, None]
