from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from swardcast.learn.metrics import coverage
from swardcast.photos.classic import load, stepwise
from swardcast.photos.classic.dry_matter import Sample
from swardcast.photos.classic.fitting import CONSTANT, ONE_VISIT, UNSORTED, fit_dry_matter
from swardcast.photos.classic.weather import since_cut
from swardcast.photos.labels import Cut


def trial(count, seed=0, visits=10, *, sort=True):
    """Return made-up cuts whose totals have the terms of the paper's final model."""
    rng, samples, cuts = np.random.default_rng(seed), [], []
    for at in range(count):
        grass, clover, sun, warmth = rng.uniform([0.1, 0, 50, 200], [0.6, 0.4, 300, 700])
        red = at % 3 == 0
        total = 300 + 850 * grass + 0.01 * sun * warmth + red * (900 - 4 * sun) + rng.normal(0, 60)
        share = np.clip(clover / (grass + clover) + rng.normal(0, 0.05), 0, 1)
        parts = total * np.array([0.9 * (1 - share), 0.9 * share, 0.1]) if sort else ()
        samples.append(Sample(grass, clover, sun, warmth, "red" if red else "plain"))
        cuts.append(Cut(Path(f"{at}.jpg"), total, *parts, visit=str(at % visits)))
    return samples, cuts


@pytest.fixture(scope="module")
def fitted():
    return fit_dry_matter(*trial(120))


def test_stepwise_finds_the_terms_that_made_the_totals(fitted):
    rows = fitted[1]["Dry matter from cover, weather, mixture: coefficients"]
    found = {row["term"]: row["estimate"] for row in rows}
    assert "clover_cover" not in found
    assert found["grass_cover"] == pytest.approx(850, rel=0.12)
    assert found["sunshine_h x temperature_sum_cd"] == pytest.approx(0.01, rel=0.12)
    assert found["sunshine_h x mixture red"] == pytest.approx(-4, rel=0.12)


def test_significance_agrees_with_scipy():
    x, y = np.random.default_rng(0).normal(size=(2, 30))
    line = stats.linregress(x, y)
    slope = stepwise.significance(np.column_stack([np.ones(30), x]), y)[1]
    assert slope[[0, 1, 3]] == pytest.approx([line.slope, line.stderr, line.pvalue])


def test_clover_cover_goes_when_it_mirrors_grass_cover():
    grass = np.linspace(0.1, 0.9, 20)[:, None]
    total = 1000 * grass[:, 0] + np.random.default_rng(0).normal(0, 30, 20)
    assert stepwise.select({"grass": grass, "clover": 1 - grass}, total) == [("grass",)]


def test_parts_add_up_and_ranges_hold_on_new_cuts(fitted):
    samples, cuts = trial(400, seed=1)
    found = [fitted[0].estimate(sample)[0] for sample in samples]
    for each in found:
        assert sum(each[part].value for part in ("green", "clover", "dead")) == pytest.approx(
            each["total"].value
        )
        assert all(0 <= low <= value <= high for value, low, high in each.values())
    _, low, high = np.array([each["total"] for each in found]).T
    assert 0.7 < coverage([cut.total for cut in cuts], low, high) < 0.9


@pytest.mark.parametrize(
    ("change", "note"),
    [
        ({"sunshine_h": None}, "Weather was left out"),
        ({"temperature_sum_cd": 3000}, "Weather was left out"),
        ({"mixture": "chicory"}, "The mixture was left out: give plain or red."),
    ],
)
def test_an_unknown_input_is_left_out_and_widens_the_range(fitted, change, note):
    sample = Sample(0.4, 0.2, 150, 450, "red")
    (full, none), (less, notes) = map(fitted[0].estimate, (sample, sample._replace(**change)))
    assert not none
    assert notes[0].startswith(note)
    assert np.ptp(less["total"]) > 1.5 * np.ptp(full["total"])


def test_a_model_that_ignores_the_photo_says_so():
    samples, cuts = trial(40)
    # Each cover goes with a light and a heavy cut, so it explains nothing.
    twice = [Sample(*sample[:2]) for sample in samples[:20] for _ in range(2)]
    cuts = [replace(cut, total=2000 + 500 * (at % 2)) for at, cut in enumerate(cuts)]
    figures, notes = fit_dry_matter(twice, cuts)[0].estimate(twice[0])
    assert figures["total"].value == pytest.approx(2250)
    assert CONSTANT in notes


def test_one_visit_of_unsorted_cuts_fits_on_cover_alone_and_says_so():
    samples, cuts = trial(12, visits=1, sort=False)
    alike = [Sample(*sample[:2], 100, 400) for sample in samples]
    model, tables = fit_dry_matter(alike, cuts, load().dry_matter)
    assert model.notes == (CONSTANT, UNSORTED, ONE_VISIT)
    own, shipped = model.totals[-1][1], load().dry_matter.totals[-1][1]
    assert own.up >= shipped.up
    assert own.down <= shipped.down
    assert {row["inputs"] for row in tables["Dry matter: errors (kg DM/ha)"]} == {"cover"}


def test_sums_since_the_cut():
    days, cold, warm = [171, 172], [-6, 10], [2, 20]
    assert since_cut(days, cold, warm, [5, 5], 56) == (0, 15)
    assert since_cut(days, cold, warm, [40, 40], 0) == (pytest.approx(24), 15)
    assert since_cut(days, cold, warm, [20, np.nan], 56) == (None, 15)
