import re
from pathlib import Path

import pytest
from small_farms import new_farm

from swardcast import InputError


@pytest.fixture
def farm(tmp_path):
    return new_farm(tmp_path / "hill")


def text(farm):
    return farm.folder.settings_file.read_text(encoding="utf-8")


def test_comments_are_kept_and_none_restores_the_default(farm):
    own = text(farm).replace("# residual = 1500 ", "residual = 1550 ") + "# My own note\n"
    farm.folder.settings_file.write_text(own, encoding="utf-8")
    farm.change_settings({"targets.residual": 1600.0, "feed.bale_kg": 180})
    assert "residual = 1600  # the cover to leave" in text(farm)
    assert all(line in text(farm) for line in own.splitlines() if line.startswith("#"))
    farm.change_settings({"targets.residual": None, "twin.seed": None})
    settings = farm.folder.settings
    assert (settings.targets.residual, settings.feed.bale_kg) == (1500, 180)


def test_a_new_basis_means_the_same_sward(farm):
    own = {"targets.residual": 1600, "cover.intercept": 640, "seasons.autumn_end_cover": 2300}
    farm.change_settings(own)
    before = farm.folder.settings
    farm.change_settings({"cover.basis": "above_4cm"})
    after = farm.folder.settings
    assert (after.targets.residual, after.cover.intercept) == (100, -860)
    assert after.seasons.autumn_end_cover == 800
    farm.change_settings({"cover.basis": None})
    assert farm.folder.settings == before


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "New", "targets.rotation_days": 1}, "targets.rotation_days"),
        ({"targets.residul": 1500}, "targets.residul"),
        ({"region.name": "x"}, "no setting region.name"),
        ({"cover.basis": ["ground"]}, "cover.basis"),
        ({"location": {"latitude": None}}, "location"),
    ],
)
def test_a_bad_setting_changes_nothing(farm, changes, cause):
    before = text(farm)
    with pytest.raises(InputError, match=f"{cause}.*Nothing was changed"):
        farm.change_settings(changes)
    assert text(farm) == before


@pytest.mark.parametrize("earlier", [False, True])
def test_the_comments_stay_true_after_a_change_of_basis(tmp_path, earlier):
    farm = new_farm(tmp_path / "commented")
    file = farm.path / "farm.toml"
    if earlier:
        text = (Path(__file__).parents[1] / "farm/released/2/farm.toml").read_text("utf-8")
        assert "with covers in kg DM/ha to ground" in text
    else:
        text = file.read_text("utf-8")
        assert "residual is 1500 to ground, 0 above 4 cm, -250 above 5 cm" in text
    file.write_text(f"# Ask Jo first\n{text}", "utf-8")
    farm.change_settings({"cover.basis": "above_4cm", "units": "imperial"})
    text, settings = file.read_text("utf-8"), farm.folder.settings
    assert text.startswith("# Ask Jo first")
    assert "kg DM/ha to ground" not in text
    # Taking a "#" off, as the file invites, changes nothing by itself.
    opened, count = re.subn(r"(?m)^# (\w+ = )", r"\1", text)
    file.write_text(opened, "utf-8")
    assert count >= 5
    assert farm.folder.settings == settings
