"""Changing farm.toml from a program. A person edits it too, so their comments are kept."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from swardcast.errors import InputError
from swardcast.farm.folder import FarmFolder
from swardcast.farm.settings import BASIS_OFFSETS, Settings, load_settings, make_settings
from swardcast.farm.settings_file import read_document, save_document, with_true_comments
from swardcast.farm.sheets.bases import IN_WORDS
from swardcast.farm.sheets.events import HIGH_RESIDUAL

# The endings of the keys whose values are on the farm's basis.
ON_BASIS = ("residual", "_cover", "intercept")


def change_settings(folder: FarmFolder, changes: Mapping[str, Any]) -> None:
    """Set keys such as "targets.residual", all or none. None puts a key back to its default.

    On a change of `cover.basis`, the covers already in the file are restated so that they mean
    the same sward. Covers given in the same call are on the new basis.
    """
    path = folder.settings_file
    # The store's write lock keeps two editors apart, in whichever processes they are.
    with folder.store.change("settings"):
        before = load_settings(path)
        document = read_document(path)
        basis = changes.get("cover.basis", before.cover.basis)
        if basis != before.cover.basis:
            changes = {**_restated(document.unwrap(), before, changes), **changes}
        try:
            for key, value in changes.items():
                _put(document, key, value)
            _check_basis(before, after := make_settings(document.unwrap()))
        except InputError as error:
            raise InputError(f"{error} Nothing was changed.") from None
        save_document(path, with_true_comments(document, before, after))


def _check_basis(before: Settings, after: Settings) -> None:
    """Refuse a new residual or plate equation that is plainly one to ground, on another basis."""
    cover = after.cover
    if cover.basis == "ground" or cover.basis != before.cover.basis:
        return
    words = f"The farm counts covers {IN_WORDS[cover.basis]}"
    if before.targets.residual != after.targets.residual > HIGH_RESIDUAL:
        raise InputError(f"Setting targets.residual: that looks like a cover to ground. {words}.")
    if before.cover.intercept != cover.intercept > 0:
        raise InputError(
            f"Setting cover.intercept: that looks like an equation to ground. {words}, so take "
            f"{cover.basis_offset:g} off."
        )


def _restated(own: dict[str, Any], before: Settings, changes: Mapping[str, Any]) -> dict[str, Any]:
    basis = changes["cover.basis"] or make_settings({"region": before.region}).cover.basis
    if not isinstance(basis, str) or basis not in BASIS_OFFSETS:
        return {}
    offset = changes.get("cover.basis_offset")
    offset = offset if isinstance(offset, int | float) else BASIS_OFFSETS[basis]
    return {"cover.basis_offset": None} | {
        f"{section}.{name}": value + before.cover.basis_offset - offset
        for section, table in own.items()
        if isinstance(table, dict)
        for name, value in table.items()
        if name.endswith(ON_BASIS)
    }


def _put(document: tomlkit.TOMLDocument, key: str, value: Any) -> None:
    section, _, name = key.rpartition(".")
    table: Any = document
    if section and (value is not None or section in document):
        table = document.setdefault(section, tomlkit.table())
    elif section:
        return
    if not isinstance(table, dict):
        raise InputError(f"There is no setting {key}.")
    if value is None:
        table.pop(name, None)
        return
    try:
        table[name] = int(value) if isinstance(value, float) and value.is_integer() else value
    except ValueError:
        raise InputError(f"Setting {key} cannot be {value!r}.") from None
