from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image
from skimage import data as pictures

from swardcast import extras
from swardcast.errors import InputError
from swardcast.learn.model_file import read_model, write_model
from swardcast.photos.labels import Cut
from swardcast.photos.learned import load, train
from swardcast.photos.learned.backbone import FOLDER_VARIABLE
from swardcast.photos.learned.loading import SHIPPED
from swardcast.photos.method import CLOVER, GRASS, Context
from swardcast.photos.reading import Photo, Scale, SetAsideError, open_photo
from swardcast.photos.scores import confusion, fwiou
from swardcast.simulate.swards import SwardSettings, draw_sward


@pytest.fixture(scope="module")
def sward():
    return draw_sward(SwardSettings(), 99_999, (336, 448), 0.7)


def test_the_mask_lies_on_the_leaves_of_an_upright_photo(shipped, sward):
    seen = shipped.analyse(Photo(np.rot90(sward.pixels).copy(), sward.mm_per_px))
    mask = cv2.resize(seen.mask, sward.mask.shape, interpolation=cv2.INTER_NEAREST_EXACT)
    assert fwiou(confusion(np.rot90(sward.mask), mask)) > 0.55
    assert seen.clover_share.low < sward.clover_kg_dm_ha / sward.total_kg_dm_ha
    assert seen.clover_share.high > sward.clover_kg_dm_ha / sward.total_kg_dm_ha


def test_a_taller_sward_weighs_more_and_an_unheard_of_one_is_less_sure(shipped, sward):
    photo = Photo(sward.pixels, sward.mm_per_px)
    short, tall = (shipped.analyse(photo, Context(cm)) for cm in (3, 150))
    assert tall.total.value > 1.3 * short.total.value
    assert tall.total.high / tall.total.low > short.total.high / short.total.low
    assert "height is beyond" in tall.notes[-1]


def test_a_cat_is_set_aside(shipped):
    with pytest.raises(SetAsideError, match="unlike any pasture"):
        shipped.analyse(Photo(pictures.chelsea(), 1.3))


def test_danish_pasture_is_read(shipped, data):
    seen = shipped.analyse(open_photo(data / "photos/denmark/rumexweeds_1.jpg"))
    assert 300 < seen.total.value < 4000


def test_lucerne_is_not_counted_as_clover(shipped, data):
    seen = shipped.analyse(open_photo(data / "photos/csiro/images/ID1415329644.jpg"))
    assert seen.cover[CLOVER] < 0.1 < 0.7 < seen.cover[GRASS]
    assert seen.clover_share.value < 0.1


def test_docks_are_not_counted_as_clover(shipped):
    docks = draw_sward(SwardSettings(clover_share=0, weed_share=0.5, weed_size=2), 99_999)
    assert shipped.analyse(Photo(docks.pixels, docks.mm_per_px)).cover[CLOVER] < 0.03


def test_a_refitted_model_follows_its_cuts_and_keeps_the_credit(shipped, sward, tmp_path):
    cuts = []
    for number in range(3):
        path = tmp_path / f"{number}.png"
        Image.fromarray(sward.pixels[:220, 70 * number :][:, :300]).save(path)
        cuts.append(Cut(path, 6000, visit=str(number), scale=Scale(frame_width_m=0.21)))
    card, arrays, tables = train(cuts)
    write_model(tmp_path / "own.npz", card, arrays)
    before, after = (m.analyse(cuts[0].open()).total for m in (shipped, load(tmp_path / "own.npz")))
    assert 1.3 * before.value < after.value < 6600
    assert "CC BY-SA 4.0" in card["licence"]
    assert card["validation"] == tables
    assert "simulated_axes" not in arrays
    assert tables["Visits left out, in 3 folds, from the photo alone"][0]["cuts"] == 3
    assert "one visit" in str(train([replace(cut, visit="a") for cut in cuts]).tables)
    with pytest.raises(InputError, match="needs 3 cuts or more"):
        train(cuts[:2])


@pytest.mark.parametrize("weights", [np.zeros((4, 3)), np.full((9, 2690), np.nan)])
def test_a_damaged_model_is_refused(shipped, tmp_path, weights):
    card, arrays = read_model(SHIPPED)
    write_model(tmp_path / "bad.npz", card, arrays | {"weights": weights})
    with pytest.raises(InputError, match="not a swardcast model"):
        load(tmp_path / "bad.npz")


def test_another_backbone_is_refused(tiny, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tiny[1]))
    with pytest.raises(InputError, match="not the weights of"):
        load()


def test_without_pytorch_it_says_what_to_install(monkeypatch):
    monkeypatch.setattr(extras, "installed", lambda _: False)
    with pytest.raises(InputError, match=r"needs PyTorch.\nInstall it"):
        load()
