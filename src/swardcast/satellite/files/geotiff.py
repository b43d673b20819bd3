"""GeoTIFFs of one band or many, and the JPEG 2000 files of a product."""

import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pyproj
import rasterio
from rasterio import windows

from swardcast.errors import InputError
from swardcast.farm.rasters import block_bytes
from swardcast.satellite.bands import BANDS, POLARISATIONS, Layers, layer_name
from swardcast.satellite.cube import regrid
from swardcast.satellite.files import chips
from swardcast.satellite.files.chips import Chip, Cut, NotImageryError, Request

# TIFFTAG_DATETIME is when the file was written, so it is not among these.
DATE_TAGS = ("PRODUCT_START_TIME", "SENSING_TIME", "ACQUISITION_DATE", "DATETIME", "DATE", "TIME")
VALUES_AT_ONCE = 10_000_000


def read_geotiff(path: Path, request: Request) -> Iterator[Chip]:
    """Yield what a file shows of the farm. Its bands are named inside it, or in its name."""
    with opened(path, str(path.absolute())) as file:
        if file.count > chips.MAX_LAYERS:
            raise InputError(
                f"{path} has {file.count:,} bands, and the limit is {chips.MAX_LAYERS:,}. Export "
                "one file for each year."
            )
        names = _names(path, file.descriptions, request.bands)
        tags = {key.upper(): value for key, value in file.tags().items()}
        described = " ".join([path.name, *filter(None, file.descriptions), *tags.values()])
        chips.refuse_other_products(path, f"{path.name} {tags.get('PRODUCT_TYPE', '')}", names)
        folders = [folder.name for folder in path.absolute().parents][:1]
        when = chips.when_in(*(tags.get(tag, "") for tag in DATE_TAGS), path.name)
        when = when or request.on or chips.when_in(*folders)
        added = [add for name, add in zip(names, file.offsets, strict=True) if name in BANDS]
        offset = chips.stated(added[0]) if added else None
        item = f"{path.name} at {file.bounds.left:.7g},{file.bounds.top:.7g}"
        for scene, own in _scenes(path, file.descriptions, names).items():
            for cut, layers in layers_of(path, file, own, request):
                taken, name = chips.when_in(scene) or when, f"{item} {scene}".rstrip()
                image = chips.record(path, request, taken, name, cut.window)
                yield from chips.by_sensor(
                    image._replace(pixel_m=cut.pixel_m), layers, offset, described
                )


@contextmanager
def opened(path: Path, name: str) -> Iterator[rasterio.DatasetReader]:
    """Open a raster as what its name says it is: other formats can point at other files."""
    driver = "JP2OpenJPEG" if name.lower().endswith(".jp2") else "GTiff"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            with rasterio.open(name, driver=driver) as file:
                check_blocks(path, file)
                yield file
    except rasterio.errors.RasterioError:
        raise InputError(
            f"{path}: {Path(name).name} is missing, cut short or not an image. "
            "Download or export it again."
        ) from None


def check_blocks(path: Path | str, file: rasterio.DatasetReader) -> None:
    """Refuse a raster whose strips or tiles are too large to unpack."""
    chips.check_chunk(path, block_bytes(file))


def layers_of(
    path: Path, file: rasterio.DatasetReader, names: Mapping[int, str], request: Request
) -> Iterator[tuple[Cut, Layers]]:
    """Yield some bands of a raster, named by place from 0, on each block of land under it."""
    if file.crs is None or file.transform.is_identity:
        raise InputError(
            f"{path} has no map grid. Export it with its coordinate system or, if it is raw "
            "radar, give the whole SAFE product."
        )
    crs = pyproj.CRS.from_wkt(file.crs.to_wkt())
    for cut in chips.cuts(path, request, crs, file.transform, file.shape):
        part = windows.Window.from_slices(cut.rows, cut.columns)
        layers: Layers = {}
        step = max(1, VALUES_AT_ONCE // (part.width * part.height))
        for start in range(0, len(names), step):
            some = dict(list(names.items())[start : start + step])
            stack = np.stack([_band(path, file, at, name, part) for at, name in some.items()])
            moved = regrid(stack, cut.transform, file.crs, cut.window)
            layers |= zip(some.values(), moved, strict=True)
        yield cut, layers


def _band(
    path: Path, file: rasterio.DatasetReader, at: int, name: str, part: windows.Window
) -> np.ndarray:
    coding = file.nodatavals[at], file.scales[at], file.offsets[at]
    return chips.decoded(path, name, file.read(at + 1, window=part), *coding)


def _names(path: Path, described: Sequence[str | None], given: Sequence[str]) -> list[str | None]:
    names = [layer_name(text or "") for text in described]
    # Earth Engine calls nameless bands b1, b2 and so on, whatever they hold.
    if list(described) == [f"b{at + 1}" for at in range(len(described))]:
        names = [None] * len(names)
    if names == [None]:
        names = [layer_name(path.stem)]
    # --bands is for the optical files, among which radar and SCL may lie.
    if len(names) == len(given) and not set(names) <= {*POLARISATIONS, "SCL"}:
        names = [layer_name(text) for text in given]
        for text, name in zip(given, names, strict=True):
            if not name and re.fullmatch(r"B\d\w*", text.strip().upper()):
                raise InputError(f"Sentinel-2 has no band {text.strip()}. Correct --bands.")
    if not any(names):
        raise NotImageryError(
            f"{path} does not say which bands it holds. Name them in the file, or list all "
            f"{len(names)} in order, like --bands B02,B03,B04,B08."
        )
    return names


def _scenes(
    path: Path, described: Sequence[str | None], names: Sequence[str | None]
) -> dict[str, dict[int, str]]:
    """Return the bands of each scene. Earth Engine stacks them as SCENE_B4, SCENE_B8 and so on."""
    scenes: dict[str, dict[int, str]] = {}
    for index, (text, name) in enumerate(zip(described, names, strict=True)):
        if not name:
            continue
        words = re.split(r"[^A-Za-z0-9]+", text or "")
        scene = "_".join(word for word in words if not layer_name(word))
        own = scenes.setdefault(scene if chips.when_in(scene) else "", {})
        if name in own.values():
            raise InputError(f"{path} holds a band twice. Export one file for each date.")
        own[index] = name
    return scenes
