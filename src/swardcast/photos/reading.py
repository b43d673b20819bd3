"""Photos as phones make them: upright sRGB pixels, their scale, and when and where they were taken.

Scale comes from the frame's width on the ground if that is stated, or else from the camera's
height and lens. It is a property of the frame, so it does not depend on rotation or resolution.
"""

import math
import re
import struct
import warnings
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from io import BytesIO
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pi_heif
from PIL import ExifTags, Image, ImageCms

from swardcast.errors import InputError

pi_heif.register_heif_opener()
# The limit on size is this module's own, and a damaged tag is simply not used.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", module="PIL.TiffImagePlugin")

FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "TIFF")
SUFFIXES = (".jpg", ".jpeg", ".png", ".heic", ".heif", ".hif", ".webp", ".tif", ".tiff")
# In the name of an overlay, which is not to be read as a photo when it lies among them.
OVERLAY_MARK = ".overlay"
MAX_FILE_BYTES = 400_000_000
MAX_MEGAPIXELS = 110
MIN_SIDE_PX = 100
MOST_TRANSPARENT = 0.15
MAX_PHOTOS = 100_000
# However fine a method asks for it, nothing larger is handed on.
MAX_DECODED_PX = 13_000_000
DAMAGED = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)  # as Pillow reports it
# By the orientation tag. `ImageOps.exif_transpose` rewrites every tag, and fails on odd ones.
TO_UPRIGHT: dict[object, Image.Transpose] = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# From knee height a phone's main lens takes in 0.2 to 0.3 m2, as a cutting quadrat does. So one
# assumption serves a phone's frame, the same frame without its tags, and a cropped quadrat.
ASSUMED_HEIGHT_M = 0.45
MAIN_LENS_MM = 26
MAIN_LENSES_MM = (22, 30)
FILM_DIAGONAL_MM = math.hypot(36, 24)
CAMERA_HEIGHTS_M = (0.1, 5.0)
FRAME_WIDTHS_M = (0.1, 10.0)
# Both methods enlarge a coarse photo to their own scale, so these bound their memory too.
READ_SIDES_M, COARSEST_MM = (0.06, 4.0), 3.5


class SetAsideError(InputError):
    """A photo cannot be used. The message is the reason, and does not name the file."""


@dataclass(frozen=True)
class Scale:
    """What the user states: the camera's height above the grass, or the frame's longer side."""

    camera_height_m: float | None = None
    frame_width_m: float | None = None

    def __post_init__(self) -> None:
        if self.camera_height_m is not None and self.frame_width_m is not None:
            raise InputError("Give the camera's height or the frame's width, not both.")
        for name, value, (low, high) in (
            ("camera height", self.camera_height_m, CAMERA_HEIGHTS_M),
            ("frame width", self.frame_width_m, FRAME_WIDTHS_M),
        ):
            if value is not None and not low <= value <= high:
                raise InputError(
                    f"A {name} of {value:g} m is not from {low:g} to {high:g} m. Give it in metres."
                )

    def long_side_mm(self, size: tuple[int, int], focal_mm: float | None) -> float:
        """Return the frame's longer side on the ground. `focal_mm` is the 35 mm equivalent.

        >>> round(Scale(camera_height_m=1.0).long_side_mm((4000, 3000), 26))
        1331
        """
        if self.frame_width_m is not None:
            return self.frame_width_m * 1000
        # Main lenses differ by less than a guessed height does, and a copy may lose the tag.
        main = focal_mm and MAIN_LENSES_MM[0] <= focal_mm <= MAIN_LENSES_MM[1]
        if not focal_mm or (main and self.camera_height_m is None):
            focal_mm = MAIN_LENS_MM
        diagonal_mm = (
            (self.camera_height_m or ASSUMED_HEIGHT_M) * 1000 * FILM_DIAGONAL_MM / focal_mm
        )
        return diagonal_mm * max(size) / math.hypot(*size)


ASSUMED = Scale()


@dataclass(frozen=True)
class Tags:
    """What the camera recorded. `taken` is by its own clock, with a zone only if it gave one."""

    taken: datetime | None = None
    latitude: float | None = None
    longitude: float | None = None
    gps_error_m: float | None = None
    focal_mm: float | None = None


@dataclass(frozen=True)
class Photo:
    """Upright uint8 RGB pixels, as rows by columns by 3, and the ground that one pixel spans."""

    pixels: np.ndarray
    mm_per_px: float
    tags: Tags = Tags()

    def check_scale(self) -> None:
        """Raise `SetAsideError` if leaves cannot be read at this scale."""
        short, long = (side * self.mm_per_px / 1000 for side in sorted(self.pixels.shape[:2]))
        if short < READ_SIDES_M[0] or long > READ_SIDES_M[1]:
            raise SetAsideError(
                f"It spans {long:.2f} by {short:.2f} m, and the methods read sides of "
                f"{READ_SIDES_M[0]:g} to {READ_SIDES_M[1]:g} m. Take it from about knee height."
            )
        if self.mm_per_px > COARSEST_MM:
            raise SetAsideError(
                f"A pixel spans {self.mm_per_px:.1f} mm, which is too coarse to show leaves. "
                "Use the original photo, or hold the camera lower."
            )


def open_photo(path: Path, *, mm_per_px: float | None = None, scale: Scale = ASSUMED) -> Photo:
    """Read a photo, or raise `SetAsideError` with the reason.

    A photo finer than `mm_per_px` is reduced to it, while decoding if the format allows. A
    coarser one is never enlarged: the result's own `mm_per_px` says what it is.
    """
    try:
        with _opened(path) as image:
            tags = _tags(image)
            long_side_mm = scale.long_side_mm(image.size, tags.focal_mm)
            share = min(1.0, math.sqrt(MAX_DECODED_PX / math.prod(image.size)))
            if mm_per_px:
                share = min(share, long_side_mm / mm_per_px / max(image.size))
            pixels = np.array(_decoded(image, share))
    except SetAsideError:
        raise
    except FileNotFoundError:
        raise SetAsideError("There is no such file.") from None
    except PermissionError:
        raise SetAsideError("The file may not be read.") from None
    except Image.DecompressionBombError:
        raise SetAsideError(f"It has more than {MAX_MEGAPIXELS} megapixels.") from None
    except Image.UnidentifiedImageError:
        raise SetAsideError("It is not a JPEG, HEIC, PNG, WebP or TIFF picture.") from None
    except MemoryError:
        raise SetAsideError("It needs more memory than is free. Reduce it.") from None
    except DAMAGED:
        raise SetAsideError("The file is damaged or cut short.") from None
    return Photo(pixels, long_side_mm / max(pixels.shape[:2]), tags)


def read_tags(path: Path) -> Tags:
    """Return what the camera recorded, or nothing if the file cannot be read."""
    with suppress(SetAsideError, Image.DecompressionBombError, *DAMAGED), _opened(path) as image:
        return _tags(image)
    return Tags()


def find_photos(paths: Iterable[str | PathLike[str]]) -> list[Path]:
    """Return the files named, and the photos in and below the folders named, in order of name."""
    found: list[Path] = []
    for path in map(Path, paths):
        if path.is_dir():
            photos = (each for each in path.rglob("*") if _is_photo(each, path))
            inside = sorted(islice(photos, MAX_PHOTOS + 1))
            if not inside:
                raise InputError(f"{path} holds no JPEG, HEIC or PNG photo. Name another folder.")
            found += inside
        elif path.exists():
            found.append(path)
        # The shells of Windows leave wildcards to the program.
        elif matches := sorted(path.parent.glob(path.name.replace("**", "*"))):
            found += [each for each in matches if each.is_file()]
        else:
            raise InputError(f"{path}: there is no such file or folder. Check its name.")
    if not found:
        raise InputError("No photo was given. Name some files, or a folder of them.")
    if len(found) > MAX_PHOTOS:
        raise InputError(
            f"There are more photos than the limit of {MAX_PHOTOS:,}. Give fewer at once."
        )
    return list(dict.fromkeys(found))


def _is_photo(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    named = path.suffix.lower() in SUFFIXES and OVERLAY_MARK not in path.stem
    return named and not hidden and path.is_file()


def _opened(path: Path) -> Image.Image:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise SetAsideError(f"The file is larger than {MAX_FILE_BYTES // 10**6} MB.")
    image = Image.open(path, formats=FORMATS)
    width, height = image.size
    if width * height > MAX_MEGAPIXELS * 1e6:
        image.close()
        raise Image.DecompressionBombError
    if min(width, height) < MIN_SIDE_PX:
        image.close()
        raise SetAsideError(f"At {width} x {height} pixels it is too small to show leaves.")
    return image


def _decoded(image: Image.Image, share: float) -> Image.Image:
    """Return a picture upright and in sRGB, at `share` of its width and height."""
    size = (max(1, round(image.width * share)), max(1, round(image.height * share)))
    profile = image.info.get("icc_profile")
    drafted = image.draft(None, size)
    image.load()
    # A HEIC or TIFF has been turned by now, and its tag reset.
    turn = TO_UPRIGHT.get(_exif(image)[0].get(ExifTags.Base.Orientation))
    if image.mode.startswith("I"):
        image = image.point(lambda value: value / 257).convert("L")
    elif image.mode not in ("RGB", "CMYK", "L"):
        if "A" in image.getbands():
            clear = image.getchannel("A").histogram()[0] / math.prod(image.size)
            if clear > MOST_TRANSPARENT:
                raise SetAsideError(f"{clear:.0%} of it is transparent. Crop it to the pasture.")
        image = image.convert("RGB")
    if image.size != size:
        box = drafted[1] if drafted else None
        image = image.resize(size, Image.Resampling.LANCZOS, box, reducing_gap=2.0)
    if turn is not None:
        image = image.transpose(turn)
    if profile:
        # A viewer, too, shows a file with a damaged profile as sRGB.
        with suppress(ImageCms.PyCMSError):
            srgb = ImageCms.createProfile("sRGB")
            image = (
                ImageCms.profileToProfile(image, BytesIO(profile), srgb, outputMode="RGB") or image
            )
    return image.convert("RGB")


def _exif(image: Image.Image) -> list[dict[int, Any]]:
    """Return the picture's tags, the camera's, and those of GPS. Damaged ones are left out."""
    groups: list[dict[int, Any]] = [{}, {}, {}]
    with suppress(SyntaxError, ValueError, TypeError, LookupError, struct.error):
        exif = image.getexif()
        groups[0] = dict(exif)
        groups[1] = exif.get_ifd(ExifTags.IFD.Exif)
        groups[2] = exif.get_ifd(ExifTags.IFD.GPSInfo)
    return groups


def _tags(image: Image.Image) -> Tags:
    _, camera, gps = _exif(image)
    latitude = _degrees(gps.get(ExifTags.GPS.GPSLatitude), gps.get(ExifTags.GPS.GPSLatitudeRef))
    longitude = _degrees(gps.get(ExifTags.GPS.GPSLongitude), gps.get(ExifTags.GPS.GPSLongitudeRef))
    # A phone with no fix, or one that hides it, writes zeros.
    if not (latitude and longitude and abs(latitude) <= 90 and abs(longitude) <= 180):
        latitude = longitude = None
    return Tags(
        _time(
            camera.get(ExifTags.Base.DateTimeOriginal), camera.get(ExifTags.Base.OffsetTimeOriginal)
        ),
        latitude,
        longitude,
        _number(gps.get(ExifTags.GPS.GPSHPositioningError), 0.01, 1e6),
        _number(camera.get(ExifTags.Base.FocalLengthIn35mmFilm), 8, 300),
    )


def _number(value: Any, low: float, high: float) -> float | None:
    try:
        return float(value) if low <= float(value) <= high else None
    except (TypeError, ValueError):
        return None


def _degrees(parts: Any, hemisphere: Any) -> float | None:
    sign = {"N": 1, "E": 1, "S": -1, "W": -1}.get(str(hemisphere)[:1].upper())
    numbers = [_number(part, 0, 180) for part in parts] if isinstance(parts, tuple) else [None]
    if sign is None or None in numbers:
        return None
    return sign * sum((number or 0) / 60**place for place, number in enumerate(numbers))


def _time(stamp: Any, offset: Any) -> datetime | None:
    text = str(stamp).strip("\0 ").replace(":", "-", 2)[:19]
    zone = re.match(r"[+-]\d\d:\d\d", str(offset))
    try:
        return datetime.fromisoformat(text + (zone[0] if zone else ""))
    except ValueError:
        return None
