"""The example farm by hand: 20 ha, 60 cows on 18 kg of pasture, a residual of 1500."""

import math
from datetime import date

import pytest
from example_farm import AREAS, WALK_2

from swardcast import InputError
from swardcast.advice import allocation, seasons, supplement
from swardcast.advice.budget_periods import closing_cover
from swardcast.advice.feed import demand_on
from swardcast.farm.plan_settings import FeedSettings
from swardcast.farm.records import Mob
from swardcast.farm.settings import make_settings
from swardcast.twin.plain import average_cover

FEED = FeedSettings()
NZ = make_settings({"region": "nz", "seasons": {"spring_end_rotation_days": 20}})
IRELAND = make_settings({"region": "ie"})


def stage(settings, day):
    return seasons.stages(settings.seasons, day)[0]


def daily_ha(settings, area_ha, day):
    return area_ha / seasons.rotation_days(settings, stage(settings, day), day)


def planned_ha(settings, area_ha, start, day):
    return area_ha * seasons.planned_share(settings, stage(settings, start), day)


def test_rotation():
    assert allocation.area_per_day(20, 24) == pytest.approx(0.833, abs=5e-4)
    assert allocation.regrowth_days(2796, 48, residual=1500) == 27
    assert allocation.regrowth_days(2796, 0, residual=1500) is None


def test_a_break_is_the_same_on_either_basis():
    area_ha = allocation.break_area(1080, 2900, residual=1500)
    assert (
        area_ha == allocation.break_area(1080, 1400, residual=0) == pytest.approx(0.771, abs=5e-4)
    )
    assert area_ha * 10_000 / 60 == pytest.approx(128.6, abs=0.05)
    assert area_ha * 10_000 / 100 == pytest.approx(77.1, abs=0.05)


def test_days_in_a_paddock():
    days = allocation.days_in_paddock(4, 2900, 1080, residual=1500)
    assert (round(days, 2), math.floor(2 * days)) == (5.19, 10)
    long_stay = allocation.days_in_paddock(4, 2900, 1080, residual=1500, growth=48)
    assert long_stay == pytest.approx(6.31, abs=0.005)
    assert allocation.days_in_paddock(4, 2900, 190, residual=1500, growth=48) == math.inf


def test_a_grazed_out_paddock_has_no_days_and_no_break():
    assert allocation.days_in_paddock(2, 1500, 1080, residual=1500) == 0
    assert allocation.break_area(1080, 1500, residual=1500) is None


@pytest.mark.parametrize(("mean_c", "leaves"), [(15, 2.4), (10, 1.6), (25, 3.0), (-3, 0)])
def test_leaf_stage_after_24_days(mean_c, leaves):
    daily = allocation.leaves_per_day([mean_c - 4] * 24, [mean_c + 4] * 24)
    assert daily.sum() == pytest.approx(leaves)


def test_silage_from_paddock_b():
    assert supplement.area_to_cut(2280, 2820, residual=1500) == pytest.approx(1.73, abs=0.005)
    assert supplement.crop(2, 2820, FEED, residual=1500).bales == pytest.approx(11.2, abs=0.05)
    herd = Mob(date(2025, 10, 6), "herd", 60, 18)
    assert demand_on([herd], herd.date, 18) == 60
    assert average_cover(WALK_2 | {"B": 1500}, AREAS) == pytest.approx(2130)


def test_supplement_for_growth_of_40():
    shortfall = supplement.daily_shortfall((54 - 40) * 14, 20, 14)
    assert (shortfall, round(shortfall / 60, 2)) == (280, 4.67)
    assert supplement.offer(shortfall, FEED)[:3] == pytest.approx((350, 1000, 1.75))
    assert supplement.offer(1, FEED).cost == pytest.approx(0.375)
    assert supplement.daily_shortfall(140, 20, 14) == 200


def test_new_zealand_spring_planner():
    start, days = date(2025, 7, 20), (date(2025, 8, 19), date(2025, 9, 18))
    spring = stage(NZ, start)
    rates = [100 / seasons.rotation_days(NZ, spring, day) for day in (start, *days)]
    assert rates == pytest.approx([1.00, 1.67, 5.00], abs=0.005)
    assert [planned_ha(NZ, 100, start, day) for day in days] == pytest.approx(
        [37.98, 118.73], abs=0.005
    )


def test_irish_spring_planner():
    days = date(2025, 2, 1), date(2025, 3, 1), date(2025, 3, 17), date(2025, 4, 6)
    rates = [daily_ha(IRELAND, 40, day) for day in days]
    assert rates == pytest.approx([0.429, 0.900, 0.648, 0.648], abs=5e-4)
    assert planned_ha(IRELAND, 40, days[0], date(2025, 4, 7)) == pytest.approx(40)


def test_autumn_60_40():
    start, today = date(2025, 10, 10), date(2025, 10, 24)
    rates = [daily_ha(IRELAND, 40, day) for day in (start, date(2025, 11, 7))]
    assert rates == pytest.approx([0.857, 0.667], abs=5e-4)
    assert planned_ha(IRELAND, 40, start, today) == pytest.approx(12)
    points = seasons.share_points(IRELAND.seasons, stage(IRELAND, today))
    assert 40 * seasons.catch_up_share(points, today, 10 / 40) == pytest.approx(1.0)
    assert 40 * seasons.catch_up_share(points, today, 30 / 40) == pytest.approx(10 / 38)


def test_feed_budget():
    cover, closings = 2300, []
    for days, growth, intake, fed in (31, 30, 36, 0), (30, 18, 24, 0), (31, 15, 28, 8):
        cover = closing_cover(cover, days, growth=growth, intake=intake, supplement=fed)
        closings.append(cover)
    assert closings == [2114, 1934, 1779]
    assert supplement.offer((2000 - cover) * 20, FEED).bales == pytest.approx(27.6, abs=0.05)
    assert closing_cover(2000, 10, growth=30, intake=30, nitrogen_growth=5, silage=200) == 1850


def test_target_cover_runs_between_the_entered_values_and_then_is_the_steady_one():
    covers = {"spring_start_cover": 2400, "spring_end_cover": 2000}
    settings = make_settings({"region": "nz", "seasons": covers})
    assert seasons.targets_on(settings, date(2025, 8, 19), 54)[::2] == ("spring", 2200)
    assert seasons.targets_on(settings, date(2025, 9, 18), 54) == (None, 24, 2148)


def test_default_seasons_mean_the_same_on_another_basis_and_follow_the_hemisphere():
    day, north = date(2025, 7, 20), {"latitude": 45, "longitude": 0}
    above = make_settings({"region": "nz", "cover": {"basis": "above_4cm"}})
    assert seasons.targets_on(above, day, 54) == seasons.targets_on(NZ, day, 54)
    moved = make_settings({"region": "nz", "location": north})
    assert [stage(moved, each).season for each in (day, date(2025, 2, 10))] == [None, "spring"]


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"spring_start": "20 July"}, 'like "07-20"'),
        ({"spring_end": "11-01"}, "spring must start and end"),
        ({"spring_shares": {"03-01": 0.6, "03-17": 0.3}}, "spring_shares must rise"),
        ({"autumn_end_cover": 5000}, "autumn_end_cover 5000 does not suit"),
        ({"planner": "irish"}, "seasons.planner"),
    ],
)
def test_impossible_seasons_are_named(chosen, message):
    with pytest.raises(InputError, match=message):
        make_settings({"region": "ie", "seasons": chosen})


def test_an_irish_farm_builds_cover_for_the_autumn_and_grazes_it_down():
    irish = make_settings({"region": "ie"})
    days = [(7, 1), (9, 15), (10, 10), (12, 1)]
    targets = [seasons.targets_on(irish, date(2025, *day), 40).cover - 1500 for day in days]
    assert targets == pytest.approx([420, 660, 900, 575])
