import json
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd
import pytest

from swardcast.api.growth import follow
from swardcast.errors import InputError
from swardcast.growth.calibration import GAIN, calibrate_covers, calibrate_site
from swardcast.growth.calibration_file import Calibration
from swardcast.growth.fitting import Prior, fit
from swardcast.growth.model import Events, Parameters, advance, initial_state
from swardcast.growth.protocol import CUMULATIVE, RATE, rotation
from swardcast.growth.simulation import simulate
from swardcast.growth.trials import read_trials
from swardcast.weather.farm import FarmWeather
from swardcast.weather.series import VARIABLES

FIRST, LAST = date(2020, 1, 1), date(2020, 12, 31)
WEEKS = pd.date_range("2020-04-01", periods=28, freq="7D").strftime("%Y-%m-%d")


@pytest.fixture(scope="module")
def weather():
    return FarmWeather([], [], latitude=50, region="be", members=1, seed=3).past(FIRST, LAST)


@pytest.fixture
def folder(tmp_path, weather):
    """A simulated site with a staggered cutting trial and a grazed one. No value is filled in."""
    days = {name: getattr(weather, name)[:, 0].round(1) for name in VARIABLES}
    frame = pd.DataFrame({"site": "hill", "date": pd.date_range(FIRST, LAST), **days})
    frame.to_csv(tmp_path / "weather.csv", index=False)
    files = {
        "sites": ["site,lat,soil_water_capacity_mm", "hill,50,90"],
        "experiments": [
            "experiment,site,start,sward,water,nitrogen",
            "mown,hill,2020-04-01,perennial_ryegrass,irrigated,ample",
            "grazed,hill,2020-04-01,ryegrass_white_clover,rainfed,unknown",
        ],
        "management": [
            "experiment,date,event,amount,unit,basis",
            "mown,2020-05-15,cut,320,residual_kg_dm_ha,nominal",
            *(f"grazed,{day},graze,1600,residual_kg_dm_ha,recorded" for day in WEEKS[4::4]),
        ],
        "observed": [
            "experiment,site,date,variable,value,period_days,remark",
            *(f"mown,hill,{day},{CUMULATIVE},,," for day in WEEKS),
            *(f"mown,hill,{day},{RATE},,7," for day in WEEKS[1:]),
            *(f"grazed,hill,{day},cover_kg_dm_ha,,," for day in WEEKS),
            "grazed,hill,2020-06-01,worms_m2,,,wet day",
        ],
    }
    for name, lines in files.items():
        (tmp_path / f"{name}.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return tmp_path


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def measure(folder, **truth):
    """Fill in the values from a run with other parameters, with 5 % noise."""
    frame = pd.read_csv(folder / "observed.csv")
    for each in read_trials(folder).protocols:
        frame.loc[each.rows, "value"] = each.predict(each.parameters(**truth))[:, 0]
    frame["value"] *= np.random.default_rng(0).normal(1, 0.05, len(frame))
    frame.round(2).to_csv(folder / "observed.csv", index=False)


def test_each_experiment_gets_its_own_protocol(folder):
    mown, grazed = read_trials(folder).protocols
    assert mown.settings == {"ample_nitrogen": 1, "clover_share": 0, "soil_water_capacity_mm": 90}
    assert mown.events.irrigate_below is not None
    since_start = np.isfinite(mown.events.cut_to[91:, :, 0])
    assert [np.flatnonzero(plot)[:2].tolist() for plot in since_start.T] == [
        [0, 28],
        [7, 35],
        [14, 42],
        [21, 49],
    ]
    assert (grazed.plots, grazed.events.irrigate_below) == (1, None)
    assert "clover_share" not in grazed.settings


def test_rates_add_up_to_the_cumulative_yield(folder):
    rows = simulate(folder).groupby("variable")["predicted"]
    total = rows.get_group(CUMULATIVE).to_numpy()
    assert np.diff(total) / 7 == pytest.approx(rows.get_group(RATE).to_numpy(), abs=0.02)
    assert 10_000 < total[-1] < 20_000


def test_a_cover_on_a_grazing_day_is_measured_before_the_grazing(folder):
    cover = simulate(folder).query("variable == 'cover_kg_dm_ha'")["predicted"].to_numpy()
    assert cover[8] > 2600 > cover[9] > 1600


def test_values_never_change_a_prediction(folder):
    blank = simulate(folder)
    measure(folder, vigour=0.5)
    edit(folder / "observed.csv", "worms_m2,", "worms_m2,many")
    assert simulate(folder)["predicted"].equals(blank["predicted"])


def test_a_folder_with_no_known_variable_says_so(folder):
    observed = pd.read_csv(folder / "observed.csv")
    observed.assign(variable="growth").to_csv(folder / "observed.csv", index=False)
    with pytest.raises(InputError, match=rf'(?s)row 2: .* not predict "growth".*one of {RATE}'):
        simulate(folder)


def test_the_command_keeps_every_row_and_column(folder, command):
    done = command("growth", "simulate", folder, "-o", folder / "out.csv", "--json")
    assert json.loads(done.stdout)["predicted"] == 83
    assert 'does not predict "worms_m2"' in done.stderr
    written, given = pd.read_csv(folder / "out.csv"), pd.read_csv(folder / "observed.csv")
    pd.testing.assert_frame_equal(written.drop(columns="predicted"), given)
    assert written["predicted"].isna().tolist() == [False] * 83 + [True]


def test_the_command_will_not_write_over_the_measurements(folder, command):
    done = command("growth", "simulate", folder, "-o", folder / "observed.csv")
    assert (done.returncode, "already used" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("weather", "hill,2020-06-05", "vale,2020-06-05", 'no row for "hill" on 2020-06-05'),
        ("weather", "hill,2020-06-05", "hill,2020-06-04", "row 158: the site has this day twice"),
        ("experiments", "mown,hill", "mown,vale", 'row 2: site "vale" is not known'),
        ("experiments", "irrigated", "flooded", "Write irrigated or rainfed"),
        ("experiments", "grazed,", "Mown,", "row 3: the experiment is there twice"),
        ("management", "1600,residual_kg_dm_ha", "47,fraction_removed", "row 3: .* from 0 to 1"),
        ("management", "1600,residual_kg_dm_ha", "4,cm", '"cm" is not a unit for graze'),
        ("observed", "mown,hill", "sown,hill", "Add it to experiments.csv"),
        ("sites", "hill,50", "hill,150", "above 90"),
    ],
)
def test_a_bad_folder_is_refused_with_its_cause(folder, file, old, new, message):
    edit(folder / f"{file}.csv", old, new)
    with pytest.raises(InputError, match=message):
        read_trials(folder)


def test_fit_gives_the_textbook_posterior_of_a_mean():
    # Near its centre this prior is normal with sd 2; four readings of sd 1 average 0.5.
    prior = Prior(0, -400, 400, 0.01)
    readings = np.array([[0.2], [0.4], [0.6], [0.8]])
    found = fit(lambda tried: tried["mean"] - readings, {"mean": prior})
    assert found.best["mean"] == pytest.approx(0.5 * 4 / 4.25, abs=0.005)
    assert found.draws(4000, seed=0)["mean"].std() == pytest.approx(4.25**-0.5, rel=0.05)


def test_calibration_finds_a_weak_site_and_simulate_takes_its_file(folder, command):
    measure(folder, vigour=0.7)
    fitted, picture = folder / "hill.json", folder / "hill.png"
    done = command("growth", "calibrate", folder, "-o", fitted, "--plot", picture, "--json")
    vigour = json.loads(done.stdout)["parameters"][0]
    assert vigour["low"] < 0.7 < vigour["high"] < 1
    assert picture.read_bytes().startswith(b"\x89PNG")

    command("growth", "simulate", folder, "--parameters", fitted, "-o", folder / "out.csv")
    rates = pd.read_csv(folder / "out.csv").query("variable == @RATE")
    assert rates["predicted"].sum() == pytest.approx(rates["value"].sum(), rel=0.04)
    assert rates["value"].between(rates["low"], rates["high"]).mean() > 0.65

    edit(fitted, '"vigour": 0.', '"vigour": 9.')
    with pytest.raises(InputError, match=r"vigour must be from 0\.3 to 2\.5"):
        Calibration.load(fitted)


def test_calibration_needs_measurements_and_a_known_site(folder):
    with pytest.raises(InputError, match="has 0 measurements"):
        calibrate_site(read_trials(folder))
    with pytest.raises(InputError, match="Choose with --site from: hill"):
        calibrate_site(read_trials(folder), "vale")


def test_a_farms_covers_give_its_growth(weather):
    events = Events(graze_to=rotation(weather.days, 4))

    def run(parameters):
        state = initial_state(parameters, (4, 128), day=FIRST, latitude=50, cover=1700)
        call = {"latitude": 50, "outputs": ["cover", "removed"]}
        return advance(state, parameters, weather, events, **call)

    truth = run(Parameters.for_grass(vigour=1.3, soil_water_capacity_mm=70.0))
    covers = np.full((weather.days, 4), np.nan)
    covers[5::10] = truth["cover"][5::10, :, 0] + np.random.default_rng(1).normal(0, 150, (37, 4))
    found = calibrate_covers(weather, events, covers, latitude=50, start_cover=1700)
    assert found.rmse_after[GAIN] < found.rmse_before[GAIN]
    eaten = run(replace(Parameters.for_grass(), **found.members()))["removed"].sum(axis=(0, 1))
    assert np.median(eaten) == pytest.approx(truth["removed"][..., 0].sum(), rel=0.06)


def test_following_learns_a_weak_site(folder, command):
    measure(folder, vigour=0.6)
    done = command("growth", "follow", folder, "-o", folder / "out.csv", "--json")
    assert json.loads(done.stdout) | {"output": ""} == {"output": "", "rows": 84, "predicted": 27}
    rates = pd.read_csv(folder / "out.csv").assign(alone=simulate(folder)["predicted"])
    rates = rates.query("variable == @RATE")[4:]
    misses = rates[["predicted", "alone"]].sub(rates["value"], axis=0).abs().mean()
    assert misses["predicted"] < misses["alone"] / 4
    assert rates["value"].between(rates["low"], rates["high"]).mean() > 0.75


@pytest.mark.parametrize("recorded_cuts", [False, True])
def test_no_followed_rate_depends_on_its_own_value_or_a_later_one(folder, recorded_cuts):
    if recorded_cuts:  # a rate then spans a whole regrowth, and overlaps the ones before it
        cuts = "".join(f"mown,{day},cut,,,\n" for day in WEEKS[::4])
        edit(folder / "management.csv", "mown,", f"{cuts}mown,")
    measure(folder, vigour=0.8)
    columns = ["predicted", "low", "high"]
    before = follow(folder).query("variable == @RATE")[columns]
    frame = pd.read_csv(folder / "observed.csv")
    frame.loc[frame["date"] >= WEEKS[10], "value"] *= 2
    frame[::-1].to_csv(folder / "observed.csv", index=False)
    after = follow(folder)[::-1].query("variable == @RATE")[columns]
    assert after[:10].to_numpy().tolist() == before[:10].to_numpy().tolist()
    assert after["predicted"].iloc[10] > before["predicted"].iloc[10] + 5


def test_following_needs_growth_rates(folder):
    frame = pd.read_csv(folder / "observed.csv")
    frame.query("variable != @RATE").to_csv(folder / "observed.csv", index=False)
    with pytest.raises(InputError, match=f"has no {RATE} to follow"):
        follow(folder)


@pytest.mark.parametrize(("name", "climatology"), [("fao-europe", 28.5), ("swiss-growr", 21.3)])
def test_shipped_parameters_still_fit_the_trials_they_came_from(data, name, climatology):
    rates = simulate(data / "growth" / name).dropna(subset="period_days")
    assert np.sqrt(np.mean((rates["predicted"] - rates["value"]) ** 2)) < 0.85 * climatology


def test_the_files_may_have_any_letter_case_or_be_workbooks(folder):
    before = simulate(folder)
    pd.read_csv(folder / "management.csv").to_excel(folder / "Management.xlsx", index=False)
    (folder / "management.csv").unlink()
    (folder / "sites.csv").rename(folder / "SITES.CSV")
    pd.testing.assert_frame_equal(simulate(folder), before)


def test_a_latitude_that_lost_its_sign_is_refused(folder):
    edit(folder / "sites.csv", "hill,50", "hill,-50")
    with pytest.raises(InputError, match="seasons of the northern hemisphere"):
        read_trials(folder)


def test_swapped_temperatures_are_refused(folder):
    edit(folder / "weather.csv", "tmin_c,tmax_c", "tmax_c,tmin_c")
    with pytest.raises(InputError, match="minimum is above the maximum"):
        read_trials(folder)


def test_one_day_of_crossed_temperatures_does_not_stop_a_trial(folder):
    weather = pd.read_csv(folder / "weather.csv")
    weather.loc[5, "tmin_c"] = weather.loc[5, "tmax_c"] + 1
    weather.to_csv(folder / "weather.csv", index=False)
    assert read_trials(folder).protocols


def test_more_days_than_the_limit_are_refused(folder, monkeypatch):
    monkeypatch.setattr("swardcast.growth.trials.MAX_DAYS", 500)
    with pytest.raises(InputError, match="last 618 days in all"):
        read_trials(folder)
