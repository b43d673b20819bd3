"""What earlier releases' `photo train` wrote from simulated cuts, and what they then read."""

from pathlib import Path

import pandas as pd
import pytest

from swardcast.api import photos
from swardcast.photos.likeness import Album, digests
from swardcast.photos.method import CLOVER
from swardcast.photos.reading import open_photo

RELEASED = Path(__file__).with_name("released")
READINGS = pd.read_csv(RELEASED / "readings.csv").to_dict("records")
STORED_DIGEST = "27ccec11a48667392221ebac1061674f8cace9c106fe29a0e21736368b21b90d"


@pytest.mark.parametrize("then", READINGS, ids=lambda row: row["method"])
def test_a_refitted_model_reads_as_it_did(then, request):
    if then["method"] != "classic":
        request.getfixturevalue("shipped")  # which skips without PyTorch or the backbone
    height_cm = None if pd.isna(then["sward_height_cm"]) else then["sward_height_cm"]
    model = RELEASED / f"{then['method']}.npz"
    rows = photos.analyse(
        RELEASED / "sward.jpg", model=model, frame_width_m=0.36, sward_height_cm=height_cm
    )
    # The backbone's rounding differs between CPUs.
    for name in set(then) - {"method", "sward_height_cm"}:
        slack = 0.015 if then[name] <= 1 else 0.03 * then["total_kg_dm_ha"]
        assert rows[name][0] == pytest.approx(then[name], rel=0.03, abs=slack), name


@pytest.mark.parametrize("model", ["learned.npz", "learned-2.npz"])
def test_their_masks_are_still_doubted_on_lucerne(model, shipped, data):
    photo = open_photo(data / "photos/csiro/images/ID1415329644.jpg")
    seen = photos.load("learned", RELEASED / model).analyse(photo)
    assert seen.cover[CLOVER] == 0
    assert seen.clover_share.value < 0.2 < 0.6 < seen.clover_share.high
    assert "lucerne" in seen.notes[-1]


def test_a_photo_that_a_farm_stored_is_known_again():
    assert Album([STORED_DIGEST]).find(digests(open_photo(RELEASED / "sward.jpg").pixels)) == [0]
