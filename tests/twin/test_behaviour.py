"""What a manager expects of the twin, on farms whose story is known."""

import numpy as np
import pandas as pd
import pytest
from small_farms import day, new_farm, paddock, steady_covers, steady_farm, walk

from swardcast.twin.lessons import SCALES, Lessons


def grazing(name, first, last=None, **more):
    row = {"paddock": str(name), "date_in": day(first), "date_out": day(last or first)}
    return pd.DataFrame([row | more])


def width(row):
    return row.high - row.low


def test_one_walk_gives_back_its_readings_with_ranges(tmp_path):
    farm = new_farm(tmp_path / "farm", 6)
    covers = [2900, 2820, 2380, 2100, 1700, 1500]
    farm.add("walks", walk(0, covers))
    status = farm.status(day(0))
    assert status.paddocks["cover"].tolist() == pytest.approx(covers, abs=30)
    # A meter error of about 200 gives an 80% range about 530 wide, and less on a light cover.
    assert 480 < width(paddock(status, 3)) < 580
    assert 330 < width(paddock(status, 6)) < width(paddock(status, 1)) < 700
    assert status.average_cover == pytest.approx(status.walk_only.average_cover, abs=10)


def test_the_range_widens_with_time_since_the_walk(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    widths = [width(paddock(farm.status(day(number)), 3)) for number in (14, 21, 35)]
    assert widths[0] < widths[1] < widths[2]


def test_an_unmeasured_paddock_is_a_wide_guess_and_never_zero(tmp_path):
    farm = new_farm(tmp_path / "farm", 6)
    farm.add("walks", walk(0, [2900, 2820, 2380]))
    status = farm.status(day(0))
    assert paddock(status, 6).last_measured is None
    assert 1800 < paddock(status, 6).cover < 2900
    assert width(paddock(status, 6)) > 2 * width(paddock(status, 1))
    assert set(status.measure_next[:3]) == {"4", "5", "6"}


@pytest.mark.parametrize("growth", [15, 80])
def test_the_farms_growth_is_learnt_with_no_weather(tmp_path, growth):
    farm = steady_farm(tmp_path / "farm", weeks=4, growth=growth)
    assert farm.status(day(21)).growth == pytest.approx(growth, abs=11)


def test_measuring_some_paddocks_moves_the_others(tmp_path):
    covers = {}
    for growth in (10, 80):
        farm = steady_farm(tmp_path / str(growth), weeks=1)
        farm.add("walks", walk(14, steady_covers(14, growth=growth)[:8]))
        covers[growth] = paddock(farm.status(day(14)), 12).cover
    assert covers[80] - covers[10] > 0.6 * 70 * 14


def test_a_paddocks_own_growth_level_is_learnt(tmp_path):
    farm = new_farm(tmp_path / "farm")
    rates = np.array([25, 65] + [45] * 10)
    for turn in range(5):
        farm.add("walks", *[walk(28 * turn + at, 1500 + rates * at) for at in (3, 10, 17, 24)])
        farm.add("grazings", pd.concat([grazing(name, 28 * turn + 28) for name in range(1, 13)]))
    status = farm.status(day(160))
    assert paddock(status, 2).cover - paddock(status, 1).cover > 0.4 * 40 * 20


def test_shared_errors_do_not_average_out_of_the_farm_cover(tmp_path):
    farm = new_farm(tmp_path / "farm", 200)
    farm.add("walks", walk(0, [2200] * 200))
    status = farm.status(day(0))
    independent = width(paddock(status, 1)) / np.sqrt(200)
    assert status.average_high - status.average_low > 3 * independent


def test_an_unrecorded_grazing_is_recognised_and_leaves_growth_alone(tmp_path):
    plain, grazed = steady_farm(tmp_path / "plain"), steady_farm(tmp_path / "grazed")
    covers = steady_covers(21)
    plain.add("walks", walk(21, covers))
    covers[-4:] = 1600
    grazed.add("walks", walk(21, covers))
    status = grazed.status(day(21))
    assert {each.paddock for each in status.suspected_grazings} == {"9", "10", "11", "12"}
    assert paddock(status, 12).cover == pytest.approx(1600, abs=120)
    unaffected = paddock(plain.status(day(21)), 5)
    assert paddock(status, 5).growth == pytest.approx(unaffected.growth, abs=3)


@pytest.mark.parametrize("intake_kg", [6, 18])
def test_average_cover_follows_growth_less_demand_with_no_grazing_recorded(tmp_path, intake_kg):
    farm = new_farm(tmp_path / "farm")
    farm.add(
        "mobs", pd.DataFrame([{"date": day(0), "mob": "Cows", "head": 108, "intake_kg": intake_kg}])
    )
    farm.add("walks", walk(0, np.linspace(1550, 2900, 12)))
    walked, later = farm.status(day(0)), farm.status(day(6))
    grown = sum(each.growth for each in later.history[1:])
    change = later.average_cover - walked.average_cover
    assert change == pytest.approx(grown - 6 * 3 * intake_kg, abs=45)
    assert walked.unrecorded_grazing == 0
    mean = later.paddocks["cover"].mean()
    assert later.average_cover == pytest.approx(mean - later.unrecorded_grazing, abs=2)
    outlook = farm.forecast(day(6), days=1).day_rows[0]
    expected = later.average_cover + outlook.growth - later.demand
    assert outlook.average_cover == pytest.approx(expected, abs=15)


@pytest.mark.parametrize("days_written", [2, 1])
def test_the_stock_go_on_eating_when_the_diary_falls_behind(tmp_path, days_written):
    # 108 cows eat 54 kg DM/ha a day, in stays of two days, of which only the first may be written.
    farm = new_farm(tmp_path / "farm")
    farm.add("mobs", pd.DataFrame([{"date": day(0), "mob": "Cows", "head": 108, "intake_kg": 18}]))
    stays = [(str(12 - n % 12), day(2 * n + 1), day(2 * n + days_written)) for n in range(24)]
    farm.add("grazings", pd.DataFrame(stays, columns=["paddock", "date_in", "date_out"]))
    for number in range(0, 49, 8):
        farm.add("walks", walk(number, np.roll(np.linspace(1550, 2750, 12), -number // 2)))
    walked, later = farm.status(day(48)), farm.status(day(56))
    grown = sum(each.growth for each in later.history[-8:])
    assert later.average_cover - walked.average_cover == pytest.approx(grown - 8 * 54, abs=90)
    assert farm.status(day(46)).unrecorded_grazing < 15


def test_a_slip_is_set_aside_and_widens_the_range(tmp_path):
    skipped, slipped = steady_farm(tmp_path / "skipped"), steady_farm(tmp_path / "slipped")
    covers = dict(enumerate(steady_covers(21), start=1))
    slipped.add("walks", walk(21, covers | {5: 5240}))
    truth = covers.pop(5)
    skipped.add("walks", walk(21, covers))
    status, without = slipped.status(day(21)), skipped.status(day(21))
    assert [(each.paddock, each.reading) for each in status.doubtful_readings] == [("5", 5240)]
    assert paddock(status, 5).cover == pytest.approx(truth, abs=200)
    assert paddock(status, 5).high > paddock(without, 5).high
    assert status.growth == pytest.approx(without.growth, abs=2)


def test_a_second_reading_like_a_rejected_one_is_believed(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    for number, cover in ((21, 5240), (28, 5400)):
        farm.add("walks", walk(number, dict(enumerate(steady_covers(number), 1)) | {5: cover}))
    assert paddock(farm.status(day(28)), 5).cover == pytest.approx(5400, abs=300)


def test_a_slip_in_the_first_walk_is_gone_after_the_second(tmp_path):
    farm = new_farm(tmp_path / "farm")
    farm.add("walks", walk(0, dict(enumerate(steady_covers(0), 1)) | {12: 5240}))
    farm.add("walks", walk(7, steady_covers(7)))
    assert paddock(farm.status(day(7)), 12).cover == pytest.approx(2315, abs=200)


def test_a_paddock_left_for_months_levels_off(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    rows = [paddock(farm.status(day(number)), 12) for number in (120, 180, 700)]
    assert all(1500 < row.cover < 6000 and row.high < 8500 for row in rows)
    assert abs(rows[1].cover - rows[0].cover) < 60 * 15


def test_a_paddock_grazed_yesterday_is_at_the_bottom_of_the_wedge(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    farm.add("grazings", grazing(12, 16))
    table = farm.status(day(17)).paddocks.set_index("name")
    assert table["cover"].idxmin() == "12"
    assert table.loc["12", "cover"] == pytest.approx(1550, abs=120)


def test_a_long_grazing_draws_cover_down_evenly_to_its_measured_residual(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    farm.add("grazings", grazing(12, 15, 18, residual=1900))
    covers = [paddock(farm.status(day(number)), 12).cover for number in range(14, 19)]
    assert covers[0] > covers[1] > covers[2] > covers[3]
    assert covers[4] == pytest.approx(1900, abs=90)


@pytest.mark.parametrize("reading", [2950, 1550])
def test_a_reading_on_the_grazing_day_may_be_before_or_after_it(tmp_path, reading):
    farm = steady_farm(tmp_path / "farm")
    farm.add("grazings", grazing(12, 21))
    farm.add("walks", walk(21, {12: reading}))
    status = farm.status(day(21))
    assert paddock(status, 12).cover == pytest.approx(1550, abs=150)
    assert not status.doubtful_readings


def test_a_first_walk_on_the_first_day_of_a_long_grazing_is_kept(tmp_path):
    farm = new_farm(tmp_path / "farm", 2)
    farm.add("walks", walk(0, [2900, 2000]))
    farm.add("grazings", grazing(1, 0, 4))
    assert paddock(farm.status(day(0)), 1).cover == pytest.approx(2900 - 1400 / 5, abs=100)


def test_the_error_of_each_source_is_learnt(tmp_path):
    random = np.random.default_rng(0)
    farm = new_farm(tmp_path / "farm", 40)
    for week in range(6):
        for method, sd, offset in (("plate", 450, 0), ("eye", 100, 3)):
            covers = 700 + steady_covers(7 * week + offset, 40, 25) + random.normal(0, sd, 40)
            farm.add("walks", walk(7 * week + offset, covers), method=method)
    errors = farm.score(day(40)).source_errors
    assert errors["plate"] == pytest.approx(450, rel=0.2)
    assert errors["eye"] < 170


def test_fertiliser_raises_growth(tmp_path):
    farm = steady_farm(tmp_path / "farm", weeks=1)
    before = farm.status(day(30))
    farm.add("fertiliser", pd.DataFrame({"date": [day(1)], "paddock": "1", "kg_n_ha": 40}))
    after = farm.status(day(30))
    assert 2 * 40 < paddock(after, 1).cover - paddock(before, 1).cover < 25 * 40
    assert paddock(after, 2).cover == pytest.approx(paddock(before, 2).cover, abs=5)


def test_irrigation_raises_growth_in_a_drought(tmp_path):
    farm = new_farm(tmp_path / "farm", 2)
    days = [day(number) for number in range(30, 125)]
    sky = {"tmin_c": 12, "tmax_c": 25, "rain_mm": 0, "radiation_mj_m2": 24}
    farm.add("weather", pd.DataFrame({"date": days} | sky))
    farm.add("walks", walk(100, [1700, 1700]))
    farm.add("irrigation", pd.DataFrame({"date": days[50::5], "paddock": "1", "mm": 25}))
    status = farm.status(day(120))
    assert paddock(status, 1).growth > paddock(status, 2).growth + 15


def test_splits_and_merges_hand_on_what_was_known(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    before = farm.status(day(16))
    farm.split("12", {"12a": 1.0, "12b": 2.0}, on=day(16))
    farm.merge(["1", "11"], "both", on=day(16))
    farm.retire("2", on=day(16))
    farm.add_paddock("new", 2.0, on=day(16))
    after = farm.status(day(16))
    assert paddock(after, "12a").cover == pytest.approx(paddock(before, 12).cover, abs=30)
    mean = (paddock(before, 1).cover + paddock(before, 11).cover) / 2
    assert paddock(after, "both").cover == pytest.approx(mean, abs=30)
    assert width(paddock(after, "new")) > 1000
    assert paddock(after, "12a").last_measured == day(14)
    assert "2" not in after.paddocks["name"].tolist()
    assert len(farm.status(day(15)).paddocks) == 12


def test_the_same_sward_gives_the_same_estimate_on_either_basis(tmp_path):
    ground, above = new_farm(tmp_path / "uk", region="uk"), new_farm(tmp_path / "ie", region="ie")
    ground.add("walks", walk(0, steady_covers(5)))
    above.add("walks", walk(0, steady_covers(5) - 1500))
    difference = ground.status(day(3)).paddocks["cover"] - above.status(day(3)).paddocks["cover"]
    assert difference.tolist() == pytest.approx([1500] * 12, abs=25)


def test_a_farm_with_no_walk_says_so(tmp_path):
    status = new_farm(tmp_path / "farm").status(day(0))
    assert status.walk_only is None
    assert status.feed is None
    assert status.average_high - status.average_low > 900


def test_a_rough_source_is_first_taken_to_share_rough_errors():
    lessons = Lessons(offsets=np.zeros((0, 2)))
    tidy, rough = lessons.source_row("tidy"), lessons.source_row("rough")
    for row, scale in (tidy, 1), (rough, 2):
        lessons.source_fit[row] = -500 * np.log(SCALES / scale) ** 2
    assert lessons.batch_scale(rough) / lessons.batch_scale(tidy) == pytest.approx(2, rel=0.05)


def test_status_says_which_paddocks_were_grazed_since_their_reading(tmp_path):
    farm = steady_farm(tmp_path / "farm")
    farm.add("grazings", pd.concat([grazing(12, 15), grazing(11, 12)]))
    rows = farm.status(day(16)).paddock_rows
    assert [row.name for row in rows if row.grazed_since] == ["12"]
