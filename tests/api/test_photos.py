import csv
import json

import numpy as np
import pytest
from phone_photos import inside, landscape, mapped_farm, save, sward
from PIL import Image

from swardcast import extras
from swardcast.api import photos
from swardcast.errors import InputError
from swardcast.learn.model_file import write_model
from swardcast.photos.method import CLOVER, GRASS, SOIL
from swardcast.photos.overlay import overlay

CONTRACT = "photo total_kg_dm_ha low high green_kg_dm_ha clover_kg_dm_ha dead_kg_dm_ha clover_share"


def test_the_command_keeps_a_row_for_every_file(command, tmp_path):
    card, out = tmp_path / "card", tmp_path / "out.csv"
    save(card / "monday/a.JPG", 0)
    save(card / "tuesday/a.heic", 1)
    save(card / "view.png", landscape())
    (card / "zero.jpg").touch()
    done = command("photo", "analyse", card, "--method", "classic", "-o", out, "--overlays", card)
    assert (done.returncode, done.stdout) == (0, f"Wrote {out}: 2 read, 2 set aside.\n")
    assert "view.png was set aside. It looks like a landscape" in done.stderr
    assert "a.heic: " in done.stderr
    assert "knee height, 45 cm above the grass. If it was not, give --camera" in done.stderr
    with out.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert list(rows[0])[:8] == CONTRACT.split()
    assert [(bool(r["total_kg_dm_ha"]), bool(r["set_aside"])) for r in rows] == [
        *[(True, False)] * 2,
        *[(False, True)] * 2,
    ]
    total, low, high, *parts, share = (float(rows[0][name]) for name in CONTRACT.split()[1:])
    assert low < total == sum(parts) < high
    assert share == pytest.approx(parts[1] / total, abs=0.002)
    assert sorted(p.name for p in card.glob("*overlay*")) == ["a.overlay.jpg", "a.overlay2.jpg"]


def test_a_trained_model_knows_its_method(command, tmp_path):
    rows = [
        f"{save(tmp_path / f'{n}.jpg', n).name},{sward(n).total_kg_dm_ha:.0f},{n // 2}"
        for n in range(12)
    ]
    labels, model = tmp_path / "labels.csv", tmp_path / "model"
    labels.write_text("\n".join(["photo,total,visit", *rows]), encoding="utf-8")
    done = command("photo", "train", labels, "--method", "classic", "-o", model)
    assert (done.returncode, "RMSE" in done.stdout) == (0, True), done.stderr
    own = photos.analyse(tmp_path / "0.jpg", model=model)
    assert own["method"].tolist() == ["classic"]
    assert not own.equals(photos.analyse(tmp_path / "0.jpg", method="classic"))
    with pytest.raises(InputError, match="is a model of the classic method"):
        photos.analyse(tmp_path / "0.jpg", model=model, method="learned")
    with pytest.raises(InputError, match="is already used by this command"):
        photos.train(labels, output=labels, method="classic")


def test_a_farms_photos_by_command(command, tmp_path):
    farm = mapped_farm(tmp_path / "hill")
    path = save(tmp_path / "a.jpg", 0, "2024:10:06 09:30:00", inside(2))
    added = command("add", farm.path, "photos", path, "--method", "classic")
    assert added.stdout == "photos: 1 added, 0 replaced, 0 already there.\n"
    (row,) = json.loads(command("photo", "list", farm.path, "--json").stdout)
    assert (row["paddock"], row["date"], row["method"]) == ("2", "2024-10-06", "classic")
    assert command("photo", "remove", farm.path, row["id"]).returncode == 0
    assert farm.photos() == []


def test_the_default_without_its_extra_names_both_ways_on(tmp_path, monkeypatch):
    monkeypatch.setattr(extras, "installed", lambda extra: False)
    with pytest.raises(InputError, match=r"pip install .*neural.*\n.*--method classic"):
        photos.analyse(save(tmp_path / "a.jpg"))


def test_bad_choices_are_refused_before_any_work(tmp_path):
    path = save(tmp_path / "a.jpg")
    write_model(tmp_path / "other", {"method": "wallonia"}, {})
    for options, message in (
        ({"model": tmp_path / "other"}, "not a model of photos"),
        ({"model": path}, "not a swardcast model"),
        ({"edges": "sobel"}, "belong to the classic method"),
        ({"output": path}, "is a name for a photo"),
        ({"output": tmp_path / "absent/out.csv"}, "cannot be written"),
    ):
        with pytest.raises(InputError, match=message):
            photos.analyse(path, **options)


def test_an_overlay_marks_clover_and_soil_and_leaves_grass():
    pixels = np.array(Image.new("RGB", (3000, 1500), (60, 140, 40)))
    shown = overlay(pixels, np.array([[SOIL, GRASS, CLOVER]], np.uint8))
    soil, grass, clover = shown[250, [100, 500, 900]].tolist()
    assert (shown.shape, grass, len(set(soil))) == ((500, 1000, 3), [60, 140, 40], 1)
    assert min(clover[0], clover[2]) > clover[1]
