from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from swardcast.errors import InputError
from swardcast.satellite.bands import BANDS
from swardcast.satellite.models import wallonia_trial
from swardcast.satellite.models.columns import Rows
from swardcast.satellite.models.method import Options
from swardcast.satellite.models.samples import Samples
from swardcast.satellite.models.trained import Trained
from swardcast.satellite.models.wallonia import Wallonia
from swardcast.satellite.models.wallonia_variables import Variable, compute, variables_for

QUICK = Options(quick=True)


def pixels(seed=0, rows=150):
    """Simulated heights that red and near infrared explain to within 0.5 cm."""
    random = np.random.default_rng(seed)
    height = random.uniform(3, 15, rows)
    return pd.DataFrame(
        {
            "site": np.resize(["A", "B", "C"], rows),
            "plot": random.choice(["1", "2"], rows),
            "date": np.datetime64("2019-05-01", "s") + random.integers(3, size=rows) * 7 * 86400,
            "B04": 0.1 - height / 200 + random.normal(0, 0.001, rows),
            "B08": 0.25 + height / 60 + random.normal(0, 0.003, rows),
            "height_cm": height + random.normal(0, 0.5, rows),
        }
    )


@pytest.fixture(scope="module")
def study():
    samples = Samples.of(pixels(), "height_cm")
    model, found = Wallonia.study(samples, replace(QUICK, hold_out=("B",)))
    return samples, model, found


def test_too_many_rows_are_refused_before_any_search(monkeypatch):
    monkeypatch.setattr(wallonia_trial, "MAX_ROWS", 149)
    monkeypatch.setattr(wallonia_trial.Trial, "run", None)
    with pytest.raises(InputError, match="to 149 rows with an image, and has 150"):
        Wallonia.study(Samples.of(pixels(), "height_cm"), QUICK)


def sections(found):
    return {section.title: section for section in found.sections}


def test_the_papers_inputs_give_its_numbers_of_variables():
    weather = [f"{kind}_{days}d" for kind in ("rain", "degree_days") for days in (3, 7, 15, 9)]
    names = [*(band for band in BANDS if band not in ("B09", "B10")), "VV_db", "VH_db", *weather]
    rows = pixels().assign(**dict.fromkeys(names, 0.1))
    families = pd.Series(each.family for each in variables_for(Samples.of(rows, "height_cm")))
    expected = {"time": 2, "weather": 8 + 16, "radar": 2 + 8, "band": 11 + 77, "index": 155}
    assert families.value_counts().to_dict() == expected


def test_transforms_follow_the_papers_formulas():
    columns = {"B08": [0.4], "VV_db": [-10.0], "rain_7d": [50.0], "date": ["2019-02-03"]}
    expected = {
        Variable("band", "B08", "cube"): 64_000,
        Variable("band", "B08", "exp"): 10_000,
        Variable("band", "B08", "tanh"): 0.379949,
        Variable("radar", "VV_db", "exp"): 0.1,
        Variable("weather", "rain_7d", "exp"): 3.162278,
        Variable("time", "date", "day"): 34,
    }
    values = compute(list(expected), Rows(columns, list(columns)))
    assert values[0] == pytest.approx(list(expected.values()), rel=1e-5)


def test_every_model_is_listed_with_its_held_out_error(study):
    said = sections(study[2])
    every, summary = said["Every model"].table, said["Held-out errors"].table
    assert len(every) == 31 * len(summary)
    best, named = every.loc[every["RMSEv"].idxmin()], summary.loc[summary["min RMSEv"].idxmin()]
    assert best["RMSEv"] == named["min RMSEv"] <= study[2].validation["rmse"] + 1e-6


def test_new_rows_are_predicted_within_an_honest_range(study):
    new = pixels(seed=1, rows=2000)
    predicted, low, high = study[1].predict(new)
    assert np.std(predicted - new["height_cm"]) < 0.65
    assert 0.7 < new["height_cm"].between(low, high).mean() < 0.9


def test_the_held_out_farm_has_no_say_in_the_model(study):
    samples, model, found = study
    rows = samples.rows.copy()
    rows.loc[rows["site"] == "B", ["height_cm", "B08"]] *= 1.5
    other, worse = Wallonia.study(Samples.of(rows, "height_cm"), replace(QUICK, hold_out=("B",)))
    assert np.array_equal(other.predict(rows), model.predict(rows))
    assert found.validation["rmse"] < 1 < worse.validation["rmse"]


def test_averaging_over_a_paddock_lowers_the_error_in_either_order(study):
    found = study[2]
    best = sections(found)["Paddock means"].table.iloc[0]
    assert best["rows"] == "held out"
    assert best[["RMSE averaged first", "RMSE predicted first"]].max() < found.validation["rmse"]


def test_shadow_stays_in_the_meters_range_with_a_wide_interval_and_cloud_is_blank(study):
    bands = {"B04": np.array([[0.0, 0.9, np.nan]]), "B08": np.array([[0.001, 1.2, np.nan]])}
    result = np.array(study[1].predict(bands | {"date": np.datetime64("2019-05-08")}))[:, 0]
    assert 0 <= result[:, :2].min() <= result[:, :2].max() <= 25
    assert (result[2, :2] - result[1, :2] > 8).all()
    assert np.isnan(result[:, 2]).all()


def test_beyond_the_training_range_the_prediction_stops_rising(study):
    rows = pixels().iloc[[0, 0]].assign(B04=[0.005, 0.002], B08=[0.9, 1.1])
    first, further = study[1].predict(rows).predicted
    assert first == pytest.approx(further, abs=1)
    assert further < 18


def test_a_lacking_band_is_named(study):
    with pytest.raises(InputError, match="This model needs B0"):
        study[1].predict(pixels()[["date"]])


def test_the_model_predicts_the_same_from_its_file(study, tmp_path):
    samples, model, found = study
    Trained.of("wallonia", model, samples, found.validation).save(tmp_path / "model.npz")
    loaded = Trained.load(tmp_path / "model.npz").predict(samples.rows)
    assert np.array(loaded) == pytest.approx(np.array(model.predict(samples.rows)))


def test_one_site_on_one_date_says_what_it_could_not_do():
    rows = pixels(rows=40).assign(site="A", date=np.datetime64("2019-05-01", "s"))
    rows["plot"] = (np.arange(40) // 2).astype(str)
    rows.loc[0, "height_cm"], rows.loc[1, ["B04", "B08"]] = 0, np.nan
    _, found = Wallonia.study(Samples.of(rows, "height_cm"), QUICK)
    said = sections(found)
    assert found.validation["split"] == "the last 6 of 20 plots held out"
    assert "folds by plot" in said["Rows and folds"].text
    assert "No farm was held out" in said["Rows and folds"].text
    assert "above zero" in said["Failed fits"].text
    assert "39 rows" in said["The saved model"].text


def test_grouping_by_two_sites_holds_one_out_and_tunes_by_date():
    samples = Samples.of(pixels().query("site != 'C'"), "height_cm")
    _, found = Wallonia.study(samples, replace(QUICK, group="site"))
    assert found.validation["split"] == "site A held out"
    assert "folds by date" in sections(found)["Rows and folds"].text


def test_five_rows_of_radar_and_a_column_of_words_still_give_a_model():
    rows = {"VV_db": [-9, -10, -11, -12, -13], "soil": list("ababa"), "mass": [9, 8, 6, 5, 3]}
    samples = Samples.of(pd.DataFrame(rows), "mass", also=["soil"])
    model, found = Wallonia.study(samples, QUICK)
    assert "also chose the model" in found.validation["split"]
    assert model.predict(samples.rows).predicted == pytest.approx(rows["mass"], abs=1)


def test_inputs_that_never_vary_are_refused():
    rows = pd.DataFrame({"B04": 0.1, "mass": range(9)})
    with pytest.raises(InputError, match="varies between rows"):
        Wallonia.fit(Samples.of(rows, "mass"), QUICK)
