from dataclasses import replace

import numpy as np
import pytest

from swardcast.photos.method import CLOVER, GRASS, SOIL
from swardcast.simulate.swards import (
    HELD_OUT,
    LOOKALIKES,
    TRAINING,
    Part,
    SwardSettings,
    draw_sward,
)
from swardcast.simulate.swards.settings import USUAL

PLAIN = SwardSettings()


def test_a_seed_fixes_the_picture():
    first, again, other = (draw_sward(PLAIN, seed, (60, 90)) for seed in (1, 1, 2))
    assert first.pixels.shape == (60, 90, 3)
    assert np.array_equal(first.pixels, again.pixels)
    assert not np.array_equal(first.parts, other.parts)


def test_the_plants_weigh_what_was_asked():
    sward = draw_sward(SwardSettings(2000, dead_share=0.25, clover_share=0.4), 0, 300, 1.0)
    masses = sward.green_kg_dm_ha, sward.clover_kg_dm_ha, sward.dead_kg_dm_ha
    assert masses == pytest.approx((900, 600, 500), rel=0.12)


@pytest.mark.parametrize(("share", "absent"), [(0, CLOVER), (1, GRASS)])
def test_a_plant_that_was_not_sown_is_not_in_the_mask(share, absent):
    mask = draw_sward(replace(PLAIN, clover_share=share), 0, 128).mask
    assert set(np.unique(mask)) == {SOIL, GRASS, CLOVER} - {absent}


def test_bare_ground_is_all_soil():
    sward = draw_sward(replace(PLAIN, total_kg_dm_ha=0), 0, 64)
    assert not sward.parts.any()
    assert sward.total_kg_dm_ha == 0


def test_the_mask_lies_exactly_on_the_leaves():
    sward = draw_sward(SwardSettings(500, dead_share=0, soil_value=0), 3, 200, 0.4)
    green = sward.pixels[..., 1] > 110
    agreement = [np.mean(green == np.roll(sward.mask != SOIL, by, 1)) for by in (-1, 0, 1)]
    assert agreement[1] > max(0.94, agreement[0] + 0.02, agreement[2] + 0.02)


def test_flowers_weeds_and_dead_matter_fold_into_three_labels():
    sward = draw_sward(replace(PLAIN, flowers_m2=900, weed_share=0.3), 0, 256)
    for part, label in {Part.FLOWER: CLOVER, Part.WEED: GRASS, Part.DEAD: SOIL}.items():
        assert set(sward.mask[sward.parts == part]) == {label}


def test_lucerne_weighs_what_was_asked_and_is_green_matter_but_not_clover():
    stand = SwardSettings(2000, dead_share=0, clover_share=0, lucerne_share=1)
    sward = draw_sward(stand, 0, 300, 1.0)
    assert (sward.green_kg_dm_ha, sward.clover_kg_dm_ha) == pytest.approx((2000, 0), rel=0.12)
    assert set(np.unique(sward.parts)) == {Part.SOIL, Part.WEED}


def test_sun_changes_the_light_and_not_the_plants():
    cloud, sun = (draw_sward(replace(PLAIN, sun=share), 0, 128) for share in (0, 0.8))
    assert np.array_equal(cloud.parts, sun.parts)
    assert sun.pixels[..., 1].std() > 1.15 * cloud.pixels[..., 1].std()


@pytest.mark.parametrize("name", HELD_OUT)
def test_a_held_out_family_lies_outside_all_training(name):
    def outside(setting, low, high):
        spans = [(USUAL | family.spans)[setting] for family in (TRAINING | LOOKALIKES).values()]
        return all(high < start or low > end for start, end in spans)

    assert any(outside(setting, *span) for setting, span in HELD_OUT[name].spans.items())
