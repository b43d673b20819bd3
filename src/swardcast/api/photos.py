"""Dry matter and clover from photos, and models fitted to weighed cuts. No farm is needed."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from swardcast import extras
from swardcast.api.files import File, as_paths, check_outputs
from swardcast.drafts import replacing
from swardcast.errors import InputError
from swardcast.learn.model_file import read_model, write_model
from swardcast.photos.classic.variants import choose
from swardcast.photos.labels import read_labels
from swardcast.photos.method import CLASSIC, LEARNED, Analysis, Context, Method, Trained
from swardcast.photos.overlay import COPY_PX, jpeg, overlay
from swardcast.photos.reading import (
    OVERLAY_MARK,
    SUFFIXES,
    Photo,
    Scale,
    SetAsideError,
    find_photos,
    open_photo,
)
from swardcast.photos.screening import screen
from swardcast.progress import track
from swardcast.tables import write_csv

if TYPE_CHECKING:
    from pandas import DataFrame


METHODS = {"default": LEARNED, LEARNED: LEARNED, CLASSIC: CLASSIC}
DECODED_AHEAD = 2
ASSUMED_SCALE = "The camera was taken to be at knee height, 45 cm above the grass."
COLUMNS = (
    *("photo", "total_kg_dm_ha", "low", "high"),
    *("green_kg_dm_ha", "clover_kg_dm_ha", "dead_kg_dm_ha", "clover_share"),
    *("grass_cover", "clover_cover", "soil_cover"),
    *(f"{part}_{end}" for part in ("green", "clover", "dead") for end in ("low", "high")),
    *("clover_share_low", "clover_share_high", "frame_width_m", "method", "set_aside", "notes"),
)


class Decoded(NamedTuple):
    """A photo as its method wants it, and pixels that are fine enough to show."""

    photo: Photo
    shown: np.ndarray


def analyse(
    photos: File | Iterable[File],
    *,
    output: File | None = None,
    method: str | None = None,
    model: File | None = None,
    camera_height_m: float | None = None,
    frame_width_m: float | None = None,
    sward_height_cm: float | None = None,
    sunshine_h: float | None = None,
    temperature_sum_cd: float | None = None,
    mixture: str | None = None,
    overlays: File | None = None,
    index: str | None = None,
    edges: str | None = None,
    reconstruction: str | None = None,
) -> "DataFrame":
    """Return a row for each photo. One that cannot be used has only its reason, in `set_aside`.

    Parameters
    ----------
    photos : path or paths
        Files, or folders of them.
    output, overlays : path, optional
        A CSV file for the rows, and a folder for pictures of what was counted as clover.
    method : {"learned", "classic"}, optional
        By default that of `model`, a file from `train`, or else the learned one.
    camera_height_m, frame_width_m : float, optional
        Either gives the scale: the camera's height above the grass, or the frame's longer side.
    sward_height_cm, sunshine_h, temperature_sum_cd, mixture : optional
        For a model that was fitted with them. The sums run from the last cut.
    index, edges, reconstruction : str, optional
        The classic method's steps, as in `photos.classic.variants`.
    """
    import pandas as pd

    scale = Scale(camera_height_m, frame_width_m)
    context = Context(sward_height_cm, sunshine_h, temperature_sum_cd, mixture)
    paths = find_photos(as_paths(photos))
    if output:
        _check_output(Path(output), [*paths, *([Path(model)] if model else [])])
    name = method_of(method, model)
    fitted = load(name, model, **_classic_only(name, variant=choose(index, edges, reconstruction)))
    rows = list(_rows(paths, name, fitted, scale, context, overlays))
    if output:
        write_csv(Path(output), COLUMNS, rows)
    words = ("photo", "method", "set_aside", "notes")
    frame = pd.DataFrame(rows, columns=COLUMNS)
    return frame.astype({name: float for name in COLUMNS if name not in words})


def train(
    labels: File,
    *,
    output: File,
    method: str | None = None,
    camera_height_m: float | None = None,
    frame_width_m: float | None = None,
    columns: Mapping[str, str] | None = None,
    date_order: str | None = None,
    index: str | None = None,
    edges: str | None = None,
    reconstruction: str | None = None,
    patches: File | None = None,
) -> Trained:
    """Fit a method to a table of weighed photos, write the model, and return it with its tables.

    The scale is for rows that state none. The last four are the classic method's: its steps, and
    a folder of labelled patches on which to tune them.
    """
    name, variant = method_of(method, None), choose(index, edges, reconstruction)
    options = _classic_only(name, variant=variant, patches=patches and Path(patches))
    scale = Scale(camera_height_m, frame_width_m)
    cuts = read_labels(Path(labels), scale=scale, mapping=columns, date_order=date_order)
    _check_output(Path(output), [Path(labels), *(cut.path for cut in cuts)])
    trained: Trained = _package(name).train(cuts, **options)
    write_model(Path(output), trained.card | {"method": name}, trained.arrays)
    return trained


def method_of(method: str | None, model: File | None) -> str:
    """Return the name of the method that is meant. A model file knows its own."""
    asked = METHODS.get((method or "default").strip().lower())
    if asked is None:
        raise InputError(f"{method!r} is not a method for photos. Choose {LEARNED} or {CLASSIC}.")
    if model is None:
        return asked
    if not Path(model).is_file():
        raise InputError(f"{model}: there is no such file. Give one that `photo train` wrote.")
    own = read_model(Path(model))[0].get("method")
    if own not in (LEARNED, CLASSIC):
        raise InputError(f"{model} is not a model of photos. Give one that `photo train` wrote.")
    if method and own != asked:
        raise InputError(f"{model} is a model of the {own} method. Leave out --method.")
    return str(own)


def load(name: str, model: File | None = None, **options: Any) -> Method:
    """Return a method with its shipped model, or with the user's."""
    return _package(name).load(Path(model) if model else None, **options)


def decoded_ahead(
    files: Sequence[File], method: Method, scale: Scale, *, to_show: bool
) -> Iterator[Callable[[], Decoded]]:
    """Yield a call for each file, which returns it or raises `SetAsideError`.

    The next files are decoded and screened meanwhile, on one thread to bound the memory.
    """

    def decoded(file: File) -> Decoded:
        photo = shown = open_photo(Path(file), mm_per_px=method.mm_per_px, scale=scale)
        screen(photo.pixels)
        if to_show and (share := max(photo.pixels.shape) / COPY_PX) < 0.8:
            shown = open_photo(Path(file), mm_per_px=photo.mm_per_px * share, scale=scale)
        return Decoded(photo, shown.pixels)

    with ThreadPoolExecutor(1) as thread:
        coming: deque[Future[Decoded]] = deque(
            thread.submit(decoded, file) for file in files[:DECODED_AHEAD]
        )
        for at in track(range(len(files)), "Reading photos", total=len(files)):
            if at + DECODED_AHEAD < len(files):
                coming.append(thread.submit(decoded, files[at + DECODED_AHEAD]))
            yield coming.popleft().result


def figures(photo: Photo, seen: Analysis) -> dict[str, float]:
    """Return an analysis by column. Masses are whole kg DM/ha, and the parts still add up."""
    parts = {"green": seen.green, "clover": seen.clover, "dead": seen.dead}
    masses = {f"{name}_kg_dm_ha": round(part.value) for name, part in parts.items()}
    total = sum(masses.values())
    soil, grass, clover = seen.cover.tolist()
    shares = {"soil_cover": soil, "grass_cover": grass, "clover_cover": clover}
    for end, share in zip(("", "_low", "_high"), seen.clover_share, strict=True):
        shares[f"clover_share{end}"] = float(share)
    return {
        "total_kg_dm_ha": total,
        "low": min(round(seen.total.low), total),
        "high": max(round(seen.total.high), total),
        **masses,
        **{f"{name}_low": round(part.low) for name, part in parts.items()},
        **{f"{name}_high": round(part.high) for name, part in parts.items()},
        **{name: round(share, 4) for name, share in shares.items()},
        "frame_width_m": round(photo.mm_per_px * max(photo.pixels.shape) / 1000, 2),
    }


def _rows(
    paths: list[Path],
    name: str,
    method: Method,
    scale: Scale,
    context: Context,
    overlays: File | None,
) -> Iterator[list[Any]]:
    pictures = _overlay_paths(paths, Path(overlays)) if overlays else {}
    calls = decoded_ahead(paths, method, scale, to_show=bool(overlays))
    for path, call in zip(paths, calls, strict=True):
        as_typed = str(path).encode(errors="replace").decode()  # a name need not be valid text
        row: dict[str, Any] = {"photo": as_typed, "method": name, "set_aside": "", "notes": ""}
        try:
            photo, shown = call()
            seen = method.analyse(photo, context)
        except SetAsideError as reason:
            row["set_aside"] = str(reason)
        else:
            row |= figures(photo, seen) | {"notes": " ".join(seen.notes)}
            if pictures:
                with replacing(pictures[path]) as draft:
                    draft.write_bytes(jpeg(overlay(shown, seen.mask)))
        yield [row.get(column) for column in COLUMNS]


def _overlay_paths(paths: list[Path], folder: Path) -> dict[Path, Path]:
    """Name each photo's overlay. Namesakes are numbered."""
    uses: dict[str, int] = {}
    named = {}
    for path in paths:
        use = uses[path.stem.casefold()] = uses.get(path.stem.casefold(), 0) + 1
        named[path] = folder / f"{path.stem}{OVERLAY_MARK}{use if use > 1 else ''}.jpg"
    return named


def _classic_only(name: str, **options: Any) -> dict[str, Any]:
    if name != CLASSIC and any(options.values()):
        raise InputError(
            "--index, --edges, --reconstruction and --patches belong to the classic method. "
            "Add --method classic, or leave them out."
        )
    return {option: value for option, value in options.items() if value}


def _package(name: str) -> Any:
    if name == LEARNED:
        try:
            extras.require("neural", "The default method for photos")
        except InputError as error:
            advice = "Or use --method classic, which needs nothing more and is less accurate."
            raise InputError(f"{error}\n{advice}") from None
    return import_module(f"swardcast.photos.{name}")


def _check_output(output: Path, inputs: list[Path]) -> None:
    if output.suffix.lower() in SUFFIXES:
        raise InputError(f"{output} is a name for a photo. Name another file for the output.")
    check_outputs(inputs, output)
