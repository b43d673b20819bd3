"""The `photo` commands."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from swardcast.cli.shared import (
    AsJson,
    DateOrder,
    FarmPath,
    Headings,
    On,
    headings,
    note,
    option,
    print_json,
    records_of,
)
from swardcast.farm.folder import FarmFolder

app = typer.Typer(help="Dry matter and clover from photos.", no_args_is_help=True)


MethodName = Annotated[
    str | None, option("learned|classic", "Default: learned, which needs the extra neural.")
]
CameraHeight = Annotated[
    float | None, option("METRES", "The camera's height above the grass. Default: 0.45.")
]
FrameWidth = Annotated[
    float | None, option("METRES", "Instead of that, the frame's longer side on the ground.")
]
Index = Annotated[str | None, option("ratio|exgr-c|exgr-n", "Classic: telling plants from soil.")]
Edges = Annotated[str | None, option("sobel|watershed", "Classic: telling leaves apart.")]
Reconstruction = Annotated[
    str | None, option("dilation|flood-fill", "Classic: restoring clover after erosion.")
]


@app.command()
def analyse(
    photos: Annotated[list[Path], typer.Argument(metavar="PHOTO...", help="Files or folders.")],
    output: Annotated[
        Path | None, option("OUT.csv", "Write the rows here.", "--output", "-o")
    ] = None,
    method: MethodName = None,
    model: Annotated[Path | None, option("FILE", "What `photo train` wrote.")] = None,
    camera_height_m: CameraHeight = None,
    frame_width_m: FrameWidth = None,
    sward_height_cm: Annotated[float | None, option("CM", "If it was measured.")] = None,
    sunshine_h: Annotated[float | None, option("HOURS", "Since the last cut.")] = None,
    temperature_sum_cd: Annotated[
        float | None, option("DEGREE-DAYS", "Above 0 °C, since the last cut.")
    ] = None,
    mixture: Annotated[str | None, option("NAME", "As in the model's labels.")] = None,
    overlays: Annotated[
        Path | None, option("FOLDER", "Write pictures of what was counted as clover here.")
    ] = None,
    index: Index = None,
    edges: Edges = None,
    reconstruction: Reconstruction = None,
    as_json: AsJson = False,
) -> None:
    """Read dry matter and clover from photos of pasture, taken from above."""
    from swardcast.api import photos as api
    from swardcast.farm.entries import listed

    rows = api.analyse(
        photos,
        output=output,
        method=method,
        model=model,
        camera_height_m=camera_height_m,
        frame_width_m=frame_width_m,
        sward_height_cm=sward_height_cm,
        sunshine_h=sunshine_h,
        temperature_sum_cd=temperature_sum_cd,
        mixture=mixture,
        overlays=overlays,
        index=index,
        edges=edges,
        reconstruction=reconstruction,
    )
    found = records_of(rows)
    used = [row for row in found if not row["set_aside"]]
    for row in found:
        if row["set_aside"]:
            note(f"{row['photo']} was set aside. {row['set_aside']}")
    for text in filter(None, dict.fromkeys(row["notes"] for row in used)):
        names = [row["photo"] for row in used if row["notes"] == text]
        note(text if len(names) == len(found) else f"{listed(names, most=5)}: {text}")
    if used and camera_height_m is None and frame_width_m is None:
        note(f"{api.ASSUMED_SCALE} If it was not, give --camera-height-m.")
    if as_json:
        print_json(found)
    elif output:
        print(f"Wrote {output}: {len(used)} read, {len(found) - len(used)} set aside.")
    elif used:
        print_rows("kg DM/ha to ground, with the total's 80% range", list(map(_brief, used)))


@app.command()
def train(
    labels: Annotated[
        Path, typer.Argument(metavar="LABELS.csv", help="A row for each photo, with its masses.")
    ],
    output: Annotated[Path, option("MODEL", "Its file.", "--output", "-o")],
    method: MethodName = None,
    camera_height_m: CameraHeight = None,
    frame_width_m: FrameWidth = None,
    index: Index = None,
    edges: Edges = None,
    reconstruction: Reconstruction = None,
    patches: Annotated[
        Path | None, option("FOLDER", "Classic: labelled patches on which to tune the masks.")
    ] = None,
    column: Headings = None,
    date_order: DateOrder = None,
    as_json: AsJson = False,
) -> None:
    """Fit a model to your own photos of quadrats that were then cut and weighed."""
    from swardcast.api import photos as api

    trained = api.train(
        labels,
        output=output,
        method=method,
        camera_height_m=camera_height_m,
        frame_width_m=frame_width_m,
        columns=headings(column),
        date_order=date_order,
        index=index,
        edges=edges,
        reconstruction=reconstruction,
        patches=patches,
    )
    if as_json:
        print_json({"model": output, "card": trained.card, "tables": trained.tables})
        return
    for title, rows in trained.tables.items():
        print_rows(title, rows)
        print()
    print(f"Wrote {output}.")


@app.command("list")
def list_photos(farm: FarmPath, on: On = None, as_json: AsJson = False) -> None:
    """List a farm's photos, with what each showed before calibration."""
    from swardcast.api.photo_records import photo_list

    rows = photo_list(FarmFolder.existing(farm), on)
    if as_json:
        print_json(rows)
    elif rows:
        named = [{key: row[key] for key in ("id", "date", "paddock")} | _brief(row) for row in rows]
        print_rows("kg DM/ha to ground, before calibration against walks", named)
    else:
        print("The farm has no photos. Add some with `swardcast add FARM photos FOLDER`.")


@app.command()
def remove(
    farm: FarmPath,
    photo_id: Annotated[str, typer.Argument(metavar="ID", help="From `photo list`.")],
) -> None:
    """Take one photo out of a farm. `undo` brings it back."""
    from swardcast.api.photo_records import remove_photo

    remove_photo(FarmFolder.existing(farm), photo_id)
    print("photos: 1 removed.")


def print_rows(title: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Print a table under its title, with numbers to the right."""
    from swardcast.cli.layout import table

    names = list(dict.fromkeys(name for row in rows for name in row))
    columns = [[name, *_cells([row.get(name) for row in rows])] for name in names]
    words = [any(isinstance(row.get(name), str) for row in rows) for name in names]
    align = "".join("<" if each else ">" for each in words)
    # Behind an empty column, a long name stays on the line of its figures.
    lines = table([["", *cells] for cells in zip(*columns, strict=True)], f"<{align}")
    print(title, *lines, sep="\n")


def _cells(values: list[Any]) -> list[str]:
    """Return a column as text, with the decimals that give its largest number three figures."""
    numbers = [value for value in values if isinstance(value, float)]
    whole_digits = len(f"{max(map(abs, numbers), default=0):.0f}".lstrip("0"))
    decimals = 0 if all(each.is_integer() for each in numbers) else max(3 - whole_digits, 0)

    def text(value: Any) -> str:
        if not isinstance(value, float):
            return "" if value is None else str(value)
        return f"{value:.2g}" if 0 < abs(value) < 10 ** (1 - decimals) else f"{value:.{decimals}f}"

    return list(map(text, values))


def _brief(row: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "photo": row["photo"],
        "total": row["total_kg_dm_ha"],
        "range": f"{row['low']:.0f} to {row['high']:.0f}",
        **{part: row[f"{part}_kg_dm_ha"] for part in ("green", "clover", "dead")},
        "clover %": round(100 * row["clover_share"]),
    }
