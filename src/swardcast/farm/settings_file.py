"""Writing farm.toml. A person edits it too, so their comments and layout are kept."""

import shutil
from pathlib import Path

import tomlkit
from pydantic import SecretStr

from swardcast.drafts import replacing
from swardcast.farm.places import Point
from swardcast.farm.section import Section
from swardcast.farm.settings import Settings, make_settings
from swardcast.farm.sheets.bases import IN_WORDS

# The presets are shown as comments: written out, they would not follow a change of basis.
# Someone may change the basis by hand, so no remark here holds for only one.
_COVERS = '# Covers here are kg DM/ha on the basis under [cover], whatever "units" says.'
_OLD_COVERS = "# The values shown are the region's, with covers in kg DM/ha {basis}."
_TEMPLATE = """\
# This farm's settings. To change a line that starts with "#", remove the "#".
{covers}
name = ""
region = "{settings.region}"
# units = "{settings.units}"  # what pages and tables show: metric or imperial

[targets]
# By basis, the region's residual is {residuals}.
# residual = {settings.targets.residual:g}  # the cover to leave after grazing
# rotation_days = {settings.targets.rotation_days:g}

[cover]
# basis = "{settings.cover.basis}"  # ground, above_4cm or above_5cm
# slope = {settings.cover.slope:g}  # plate meter: cover = slope x clicks + intercept
# By basis, the region's intercept is {intercepts}.
# intercept = {settings.cover.intercept:g}

[sward]
# grass = "{settings.sward.grass}"  # or tall_fescue
# clover_share = {settings.sward.clover_share:g}  # 0 to 1
# soil_water_capacity_mm = {settings.sward.soil_water_capacity_mm:g}
"""


def write_settings(path: Path, name: str, settings: Settings) -> None:
    """Write a new farm's settings."""
    document = tomlkit.parse(_templates(settings.region)[settings.cover.basis])
    document["name"] = name
    path.write_text(tomlkit.dumps(document), encoding="utf-8")


def with_true_comments(
    document: tomlkit.TOMLDocument, before: Settings, after: Settings
) -> tomlkit.TOMLDocument:
    """Bring the template's comments up to date, and drop those of keys that are now set.

    Only lines that are still word for word the template's are touched.
    """
    fresh = {_OLD_COVERS.format(basis=words): _COVERS for words in IN_WORDS.values()}
    wanted = _templates(after.region)[after.cover.basis].splitlines()
    for template in _templates(before.region).values():
        table = document.unwrap()
        for old, new in zip(template.splitlines(), wanted, strict=True):
            if old.startswith("["):
                table = document.unwrap().get(old.strip("[]"), {})
            elif old.startswith("# "):
                fresh[old] = "" if old.split()[1] in table else new
    text = tomlkit.dumps(document)
    lines = (fresh.get(line, line) for line in text.split("\n") if fresh.get(line) != "")
    return tomlkit.parse("\n".join(lines))


def _templates(region: str) -> dict[str, str]:
    """Return a new farm's file on each basis."""
    presets = {
        name: make_settings({"region": region, "cover": {"basis": name}}) for name in IN_WORDS
    }
    residuals = ", ".join(f"{s.targets.residual:g} {IN_WORDS[n]}" for n, s in presets.items())
    intercepts = ", ".join(f"{s.cover.intercept:g} {IN_WORDS[n]}" for n, s in presets.items())
    shared = {"covers": _COVERS, "residuals": residuals, "intercepts": intercepts}
    return {name: _TEMPLATE.format(settings=each, **shared) for name, each in presets.items()}


def read_document(path: Path) -> tomlkit.TOMLDocument:
    """Return farm.toml with its comments and layout."""
    return tomlkit.parse(path.read_text(encoding="utf-8-sig"))


def save_document(path: Path, document: tomlkit.TOMLDocument) -> None:
    """Write farm.toml anew, whole or not at all."""
    with replacing(path) as draft:
        shutil.copy(path, draft)  # for its permissions, since it may hold keys
        draft.write_text(tomlkit.dumps(document), encoding="utf-8", errors="replace")


def write_location(path: Path, location: Point) -> None:
    """Give a location to settings that have none."""
    document = read_document(path)
    table = tomlkit.table()
    table.add(tomlkit.comment("Degrees north and east: south and west are negative."))
    table.update(latitude=location[0], longitude=location[1])
    document["location"] = table
    save_document(path, document)


def without_secrets(path: Path, settings: Settings) -> str:
    """Return the text of farm.toml, less the keys and addresses that must not be passed on."""
    document = read_document(path)
    for name, section in settings:
        for key, value in section if isinstance(section, Section) else ():
            if isinstance(value, SecretStr):
                del document[name][key]
    return tomlkit.dumps(document)
