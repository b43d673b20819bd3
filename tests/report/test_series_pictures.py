from datetime import date

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from swardcast.farm.records import ProbableEvent
from swardcast.report.series_pictures import series_drawer

DAYS = pd.date_range("2025-10-01", periods=12, freq="5D")


def paddock(seed, *, radar):
    rng = np.random.default_rng(seed)
    optical = {"sensor": "optical", "NDVI": rng.uniform(0.4, 0.9, 12), "NDVI_sd": 0.04}
    parts = [optical | {"fault": rng.choice(["", "", "cloud"], 12)}]
    for track in ("30", "110") if radar else ():
        level = rng.normal(-10 * seed, 1, 12)
        echoes = {"sensor": "gamma0", "track": track, "VV_db": level, "VH_db": level - 6}
        parts.append(echoes | {"fault": ""})
    rows = pd.concat([pd.DataFrame(part | {"date": DAYS}) for part in parts], ignore_index=True)
    event = ProbableEvent(date(2025, 10, 11 + seed), "a", date(2025, 10, 6), 0.9, "satellite")
    return f"Flat {seed}", rows, [event]


def pixels(path):
    with Image.open(path) as picture:
        return np.asarray(picture)


@pytest.mark.parametrize("radar", [False, True])
def test_a_paddocks_picture_shows_nothing_of_the_one_before(tmp_path, radar):
    draw, files = series_drawer("Credit"), [tmp_path / f"{name}.png" for name in "abc"]
    draw(files[0], *paddock(1, radar=radar))
    draw(files[1], *paddock(2, radar=radar))
    series_drawer("Credit")(files[2], *paddock(2, radar=radar))
    first, second, alone = map(pixels, files)
    assert (second == alone).all()
    assert (second != first).any()


def test_the_year_is_not_cut_off_at_the_foot(tmp_path):
    series_drawer("")(tmp_path / "a.png", *paddock(1, radar=False))
    assert (pixels(tmp_path / "a.png")[-1] == 255).all()
