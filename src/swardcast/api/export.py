"""Every record of a farm as CSV, in forms that `init` and `add` read back."""

import json
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from swardcast.drafts import replacing
from swardcast.errors import InputError
from swardcast.farm import records
from swardcast.farm.clock import farm_today
from swardcast.farm.folder import FarmFolder
from swardcast.farm.paddocks import PaddockBook, name_order
from swardcast.farm.settings_file import without_secrets
from swardcast.farm.sheets import history
from swardcast.farm.sheets.decisions import BUDGET_COLUMNS
from swardcast.farm.store import Snapshot
from swardcast.tables import write_csv

if TYPE_CHECKING:
    from pandas import DataFrame

    from swardcast.farm.settings import Settings

UNITS = ("cover", "lb_ac", "clicks", "height_cm", "height_in")
ABOUT = "about-this-export.txt"
ABOUT_TEXT = """A farm's records, written by `swardcast export`. The next export overwrites them.

To make a farm from them, in this folder:

    swardcast init NEW --paddocks paddocks.csv --region {region}
    swardcast add NEW paddocks paddock_history.csv
    swardcast add NEW walks walks.csv

and likewise for mobs, grazings, cuts, fertiliser, strips, irrigation, weather, closures, pins,
budgets and plans (plans.json). For the same settings, copy farm.toml into NEW: it holds no service
keys or e-mail addresses. forecasts.csv, images.csv, photos.csv, lidar.csv, walking_order.csv and
dismissals.csv are for reading only.
"""


class Listing(NamedTuple):
    """A header, and the rows below it."""

    header: tuple[str, ...]
    rows: list[tuple[Any, ...]]


def export(
    folder: FarmFolder, to: Path | None = None, on: date | None = None
) -> dict[str, "DataFrame"]:
    """Write the files of `write_export`, and return their tables by kind."""
    import pandas as pd

    listings = write_export(folder, to, on)[1]
    return {kind: pd.DataFrame(rows, columns=header) for kind, (header, rows) in listings.items()}


def write_export(
    folder: FarmFolder, to: Path | None = None, on: date | None = None
) -> tuple[Path, dict[str, Listing]]:
    """Write one CSV per kind of record into a folder (None: `export` inside the farm).

    With `on`, records dated later are left out. Return the folder, and what each file holds.
    """
    target = folder.path / "export" if to is None else Path(to)
    today = on or farm_today(folder.settings)
    with folder.store.snapshot() as snapshot:
        snapshot.check_pages()
        book = PaddockBook.read(snapshot)
        listings = {
            "paddocks": _paddocks(book, today),
            "paddock_history": Listing(
                history.HEADER, list(history.history_rows(book, on or date.max))
            ),
            "walking_order": _walking_order(snapshot, book, today),
            **_records(snapshot, book, folder.settings, on),
        }
        plans = [row.plan for row in snapshot.read(records.IssuedPlan, until=on)]
    others = ["paddocks.geojson", "plans.json", "farm.toml"]
    _claim(target, [*(f"{kind}.csv" for kind in listings), *others])
    _write(target / ABOUT, ABOUT_TEXT.format(region=folder.settings.region))
    for kind, listing in listings.items():
        write_csv(target / f"{kind}.csv", *listing)
    _write(target / "plans.json", "[" + ",\n".join(plans) + "]")
    _write_outlines(target / "paddocks.geojson", book, today)
    _write(target / "farm.toml", without_secrets(folder.settings_file, folder.settings))
    return target, listings


def _write(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def _claim(target: Path, names: list[str]) -> None:
    """Make the folder. People's own sheets may be called walks.csv too, and are never lost."""
    if not (target / ABOUT).exists():
        for name in names:
            if (target / name).exists():
                raise InputError(
                    f"{target / name} exists, and is not from an export. Choose another folder."
                )
    try:
        target.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{target}: {error.strerror}. Choose another folder.") from None


def _paddocks(book: PaddockBook, day: date) -> Listing:
    rows = []
    for paddock in book.on(day):
        names = book.names[paddock.id]
        aliases = "; ".join(n.name for n in names if n.alias and (n.date or date.min) <= day)
        rows.append((paddock.name, paddock.area_ha, aliases, book.paddocks[paddock.id].valid_from))
    return Listing(("paddock", "area_ha", "aliases", "since"), rows)


def _walking_order(snapshot: Snapshot, book: PaddockBook, day: date) -> Listing:
    stops = sorted((place + 1, key) for key, place in snapshot.read(records.WalkStop))
    rows = [(place, book.describe(key, day).name) for place, key in stops]
    return Listing(("place", "paddock"), rows)


def _write_outlines(path: Path, book: PaddockBook, day: date) -> None:
    features = [
        {
            "type": "Feature",
            "properties": {"name": each.name, "area_ha": book.shape(each.id, day).entered_area_ha},
            "geometry": json.loads(each.outline),
        }
        for each in book.on(day)
        if each.outline
    ]
    if features:
        _write(path, json.dumps({"type": "FeatureCollection", "features": features}))
    else:
        path.unlink(missing_ok=True)


def _records(
    snapshot: Snapshot, book: PaddockBook, settings: "Settings", on: date | None
) -> dict[str, Listing]:
    basis, offset = settings.cover.basis, settings.cover.basis_offset

    def of_paddocks(
        kind: Any, header: str = "", cells: Callable[[Any], tuple[Any, ...]] = lambda row: row[2:]
    ) -> Listing:
        header = header or " ".join(("date", "paddock", *kind._fields[2:]))
        named = [
            (row.date, book.describe(row.paddock_id, row.date).name, *cells(row))
            for row in snapshot.read(kind, until=on)
        ]
        order = {name: name_order(name) for name in {row[1] for row in named}}
        return Listing(
            tuple(header.split()), sorted(named, key=lambda row: (row[0], order[row[1]]))
        )

    def as_stored(kind: Any) -> Listing:
        return Listing(kind._fields, snapshot.read(kind, until=on))

    def pinned(pin: records.Pin) -> tuple[Any, ...]:
        name = pin.paddock_id and book.describe(pin.paddock_id, pin.date).name
        return *pin[:3], name, *pin[4:]

    def residual(row: records.Grazing | records.Cut) -> tuple[Any, ...]:
        return None if row.residual is None else round(row.residual - offset, 6), basis, offset

    return {
        "mobs": as_stored(records.Mob),
        "walks": of_paddocks(
            records.Reading,
            f"date paddock {' '.join(UNITS)} method slope intercept basis basis_offset note",
            lambda row: (*(row.value if row.unit == unit else None for unit in UNITS), *row[4:]),
        ),
        "grazings": of_paddocks(
            records.Grazing,
            "date_in paddock date_out mob residual basis basis_offset",
            lambda row: (row.date_out, row.mob, *residual(row)),
        ),
        "cuts": of_paddocks(records.Cut, "date paddock residual basis basis_offset", residual),
        "fertiliser": of_paddocks(records.Fertiliser),
        "strips": of_paddocks(records.Strip),
        "photos": of_paddocks(records.Photo),
        "lidar": of_paddocks(records.Flight),
        "irrigation": of_paddocks(records.Irrigation),
        "closures": of_paddocks(records.Closure),
        "pins": Listing(
            ("date", "kind", "mob", "paddock", "date_from", "date_to", "value"),
            list(map(pinned, snapshot.read(records.Pin, until=on))),
        ),
        "budgets": as_stored(records.BudgetPeriod)._replace(header=tuple(BUDGET_COLUMNS)),
        "dismissals": of_paddocks(records.Dismissal),
        "weather": as_stored(records.WeatherDay),
        "forecasts": as_stored(records.WeatherForecast),
        "images": as_stored(records.Image),
    }
