from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from swardcast.learn.metrics import coverage, rmse
from swardcast.learn.splits import leave_one_out
from swardcast.photos.labels import Cut
from swardcast.photos.learned import priors, regression
from swardcast.photos.learned.fitting import fit_head
from swardcast.photos.learned.model import Learned
from swardcast.photos.learned.space import Space
from swardcast.photos.learned.training import out_of_fold
from swardcast.photos.learned.views import Views
from swardcast.photos.method import Context

FEATURES = 14  # two for each pooled token
CENTRE = np.full(FEATURES, 10.0)
SPACE = Space(CENTRE[None], 0.35)


@pytest.fixture(scope="module", autouse=True)
def few_directions():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(priors, "DIRECTIONS", 10)
        yield


def fit(views, cuts, earlier=None):
    simulated = np.random.default_rng(9).normal(CENTRE, size=(500, FEATURES))
    return fit_head(priors.Priors.of(simulated), views, cuts, earlier)


def made_up(count, seed, factor=1, telling=0):
    """Cuts whose mass follows one feature, and a height that the photo does not show."""
    random, views, cuts = np.random.default_rng(seed), [], []
    for number in range(count):
        features, cover = random.normal(size=FEATURES), random.dirichlet([2, 2, 2, 2])
        tall = random.normal(0, 0.4)
        total = factor * 2000 * np.exp(0.4 * features[telling] + 0.5 * tall + random.normal(0, 0.1))
        parts = total * cover[1:] / cover[1:].sum()
        views.append(Views(CENTRE + features[None], cover))
        context = Context(5 * np.exp(tall))
        cuts.append(Cut(Path(), total, *parts, visit=str(number // 4), context=context))
    return views, cuts


def estimates(head, views, cuts, height=False):
    heights = [cut.context.sward_height_cm if height else None for cut in cuts]
    return [
        head.estimate(each.poses[0], each.cover, cm)
        for each, cm in zip(views, heights, strict=True)
    ]


@pytest.fixture(scope="module")
def head():
    return fit(*made_up(200, 0)).head


def test_a_left_out_visit_has_no_say_in_its_own_estimates():
    views, cuts = made_up(16, 0)
    simulated = priors.Priors.of(np.random.default_rng(9).normal(CENTRE, size=(500, FEATURES)))
    base = Learned(None, None, SPACE, None, {})
    folds = leave_one_out([cut.visit for cut in cuts])
    heavier = [replace(cut, total=5 * cut.total) if cut.visit == "0" else cut for cut in cuts]
    before, after = (
        out_of_fold(base, simulated, None, views, each, folds)[0] for each in (cuts, heavier)
    )
    assert before[:4] == after[:4]
    assert before[4:] != after[4:]


def test_regression_is_generalised_least_squares(monkeypatch):
    monkeypatch.setattr(regression, "PENALTIES", [2.0])
    random = np.random.default_rng(0)
    inputs, values, visits = random.normal(size=(9, 3)), random.normal(size=9), np.arange(9) // 4
    noise = np.eye(9) + regression.VISIT_VARIANCE * (visits[:, None] == visits)
    prior = np.diag([10, 0.5, 0.5])
    folds = np.array([0, 1, 0])
    fits = regression.regress(inputs, values, visits, folds, fixed=np.array([0.1]), noise_sd=1)
    for found, at in zip(fits, (visits == 1, visits != 1, visits >= 0), strict=True):
        spread = inputs[at] @ prior @ inputs[at].T + noise[np.ix_(at, at)]
        assert found == pytest.approx(prior @ inputs[at].T @ np.linalg.solve(spread, values[at]))


def test_the_cuts_choose_the_tokens_that_tell_their_mass():
    chosen = fit(*made_up(120, 0, telling=FEATURES - 1)).choices["log total"]
    assert chosen["tokens: three blocks' mean patch tokens"] > 0.9


@pytest.mark.parametrize(("height", "log_error"), [(False, 0.224), (True, 0.1)])
def test_new_cuts_are_recovered_within_their_ranges(head, height, log_error):
    views, cuts = made_up(400, 1)
    found, totals = estimates(head, views, cuts, height), [cut.total for cut in cuts]
    value, low, high = np.array([each.total for each in found]).T
    assert rmse(np.log(totals), np.log(value)) == pytest.approx(log_error, rel=0.15)
    assert 0.72 < coverage(totals, low, high) < 0.88
    shares = [each.clover_share.value for each in found]
    assert rmse([cut.clover / cut.total for cut in cuts], shares) < 0.02


def test_what_sets_all_training_views_apart_from_the_plain_one_does_not_count(head):
    views, cuts = made_up(200, 0)
    views = [each._replace(poses=each.poses + np.array([[0], [3]])) for each in views]
    assert fit(views, cuts).head.weights == pytest.approx(head.weights, abs=1e-5)


def test_parts_add_up_and_lie_within_their_ranges(head):
    random = np.random.default_rng(2)
    for _ in range(200):
        features, cover = random.normal(CENTRE, 8), random.dirichlet([0.2] * 4)
        height_cm = random.choice([None, 0, 200])
        found = head.estimate(features, cover, height_cm, random.uniform(1, 3))
        assert sum(part.value for part in found[1:4]) == pytest.approx(found.total.value)
        assert found.clover.value == pytest.approx(found.clover_share.value * found.total.value)
        assert all(0 <= each.low <= each.value <= each.high for each in found)
        assert found.clover_share.high <= 1


def test_bare_ground_weighs_next_to_nothing(head):
    assert head.estimate(CENTRE, np.array([1.0, 0, 0, 0]), None).total.high < 200


def test_a_few_cuts_move_the_prior_part_of_the_way_and_many_take_over(head):
    unseen = made_up(100, 4)

    def level(model):
        return np.mean([each.total.value for each in estimates(model, *unseen)])

    few, many = (level(fit(*made_up(n, 3, 1.5), head).head) / level(head) for n in (4, 200))
    assert 1.05 < few < 1.45
    assert many == pytest.approx(1.5, rel=0.06)


def test_unsorted_cuts_without_heights_move_only_the_totals(head):
    views, cuts = made_up(8, 5, 2)
    cuts = [Cut(Path(), cut.total, visit=cut.visit) for cut in cuts]
    cuts[0] = replace(cuts[0], total=0)
    refitted = fit(views, cuts, head).head
    moved = refitted.weights - head.weights
    assert moved[0].any()
    assert moved[2].any()
    assert not moved[2:4, 1].any()
    assert not moved[4:].any()
    assert refitted.widths[:, 1:] == pytest.approx(head.widths[:, 1:])
    assert np.isfinite(refitted.widths).all()
