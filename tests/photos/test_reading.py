import datetime as dt
import zlib

import cv2
import numpy as np
import pytest
from phone_photos import save, sward, tags
from PIL import Image, ImageCms

from swardcast.errors import InputError
from swardcast.photos import reading
from swardcast.photos.reading import Scale, SetAsideError, find_photos, open_photo

# How a camera stores an upright picture under each value of the orientation tag.
STORED = {
    1: lambda p: p,
    2: np.fliplr,
    3: lambda p: np.rot90(p, 2),
    4: np.flipud,
    5: lambda p: p.transpose(1, 0, 2),
    6: np.rot90,
    7: lambda p: np.rot90(p, 2).transpose(1, 0, 2),
    8: lambda p: np.rot90(p, -1),
}


def apart(first, second):
    return np.abs(first.astype(float) - second).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".heic", ".tif"])
@pytest.mark.parametrize("orientation", STORED)
def test_every_orientation_comes_out_upright_at_one_scale(tmp_path, suffix, orientation):
    plain = open_photo(save(tmp_path / "plain.png"), mm_per_px=3)
    stored = np.ascontiguousarray(STORED[orientation](sward().pixels))
    turned = open_photo(save(tmp_path / f"a{suffix}", stored, orientation=orientation), mm_per_px=3)
    assert turned.pixels.shape == plain.pixels.shape == (150, 200, 3)
    assert apart(turned.pixels, plain.pixels) < 8 < apart(turned.pixels[::-1], plain.pixels)
    assert turned.mm_per_px == plain.mm_per_px


@pytest.mark.parametrize("suffix", [".jpg", ".heic"])
def test_tags_are_read(tmp_path, suffix):
    more = {"zone": "+13:00", "error_m": 12.5, "focal_mm": 24}
    path = save(tmp_path / f"a{suffix}", 0, "2024:10:06 09:30:00", (-37.8, -5.25), **more)
    found = open_photo(path).tags
    assert found.taken == dt.datetime(2024, 10, 5, 20, 30, tzinfo=dt.UTC)
    assert (found.latitude, found.longitude) == pytest.approx((-37.8, -5.25))
    assert (found.gps_error_m, found.focal_mm) == (12.5, 24)


def test_blanked_tags_are_no_tags(tmp_path):
    path = save(tmp_path / "a.jpg", 0, "0000:00:00 00:00:00", (0, 0))
    assert open_photo(path).tags == reading.Tags()


@pytest.mark.parametrize("size", [(1000, 500), (2000, 1000), (500, 1000), (500, 250)])
def test_a_cropped_quadrat_comes_out_at_about_its_true_area(size):
    long_m = Scale().long_side_mm(size, None) / 1000
    assert long_m**2 / 2 == pytest.approx(0.7 * 0.3, rel=0.08)


def test_scale_follows_the_height_and_the_lens():
    # A 36 mm lens shows a width equal to its distance, in a 3:2 frame.
    assert Scale(camera_height_m=1.2).long_side_mm((3000, 2000), 36) == pytest.approx(1200)
    assert Scale(frame_width_m=0.5).long_side_mm((300, 400), 13) == 500
    main, stripped, wide = (Scale().long_side_mm((4, 3), focal) for focal in (24, None, 13))
    assert main == stripped == pytest.approx(wide / 2)
    with pytest.raises(InputError, match="camera height of 90 m is not from"):
        Scale(camera_height_m=90)


def test_a_photo_is_never_enlarged(tmp_path):
    photo = open_photo(save(tmp_path / "a.jpg"), mm_per_px=0.1, scale=Scale(frame_width_m=0.8))
    assert (photo.pixels.shape, photo.mm_per_px) == ((300, 400, 3), 2.0)


def test_alpha_palettes_and_sixteen_bits(tmp_path):
    pixels = sward().pixels
    Image.fromarray(pixels).convert("RGBA").save(tmp_path / "alpha.png")
    Image.fromarray(pixels).quantize().save(tmp_path / "palette.png")
    Image.fromarray(pixels).convert("CMYK").save(tmp_path / "print.jpg", quality=95)
    cv2.imwrite(str(tmp_path / "deep.png"), pixels[..., ::-1].astype(np.uint16) * 257)
    for path in find_photos([tmp_path]):
        assert apart(open_photo(path).pixels, pixels) < 6, path.name
    cv2.imwrite(str(tmp_path / "grey.png"), pixels[..., 1].astype(np.uint16) * 257)
    assert apart(open_photo(tmp_path / "grey.png").pixels[..., 0], pixels[..., 1]) < 1


def test_colours_are_taken_to_srgb_through_the_profile(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    # A profile in which the file's first channel is green, and its second red.
    swapped = srgb.replace(b"rXYZ", b"____").replace(b"gXYZ", b"rXYZ").replace(b"____", b"gXYZ")
    Image.new("RGB", (200, 200), (160, 60, 40)).save(tmp_path / "a.png", icc_profile=swapped)
    assert open_photo(tmp_path / "a.png").pixels[0, 0] == pytest.approx([60, 160, 40], abs=2)
    Image.new("RGB", (200, 200), (160, 60, 40)).save(tmp_path / "b.png", icc_profile=b"damaged")
    assert open_photo(tmp_path / "b.png").pixels[0, 0].tolist() == [160, 60, 40]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".heic"])
def test_a_file_that_was_cut_short_is_set_aside(tmp_path, suffix):
    path = save(tmp_path / f"a{suffix}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(SetAsideError, match=r"damaged or cut short|not a JPEG"):
        open_photo(path)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("suffix", [".jpg", ".heic", ".webp"])
def test_damaged_tags_do_not_cost_the_photo(tmp_path, suffix):
    details, more = ("2024:10:06 09:30:00", (-37.8, 175.3)), {"zone": "+13:00", "focal_mm": 24}
    path = save(tmp_path / f"a{suffix}", sward().pixels[:120, :160], *details, **more)
    whole, random = path.read_bytes(), np.random.default_rng(0)
    start, length = whole.index(b"MM\0*"), len(tags(*details, **more).tobytes()) - 6
    for _ in range(600):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[start + random.integers(0, length, 3)] = random.integers(0, 14, 3)
        path.write_bytes(damaged)
        assert open_photo(path).pixels.size == 120 * 160 * 3


def test_a_cut_out_is_set_aside(tmp_path):
    cut_out = Image.fromarray(sward().pixels).convert("RGBA")
    cut_out.paste((0, 0, 0, 0), (0, 0, 200, 300))
    cut_out.save(tmp_path / "a.png")
    with pytest.raises(SetAsideError, match="50% of it is transparent"):
        open_photo(tmp_path / "a.png")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(SetAsideError, match="At 400 x 60 pixels it is too small"):
        open_photo(save(tmp_path / "strip.png", sward().pixels[:60]))
    monkeypatch.setattr(reading, "MAX_MEGAPIXELS", 0.1)
    with pytest.raises(SetAsideError, match=r"more than 0\.1 megapixels"):
        open_photo(save(tmp_path / "a.png"))


@pytest.mark.parametrize("side", [10_600, 60_000])
def test_a_small_file_that_declares_a_huge_picture_is_not_decoded(tmp_path, side):
    png = bytearray(save(tmp_path / "a.png").read_bytes())
    png[16:24] = 2 * side.to_bytes(4)
    png[29:33] = zlib.crc32(png[12:29]).to_bytes(4)
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(SetAsideError, match="more than 110 megapixels"):
        open_photo(tmp_path / "a.png")


def test_too_many_photos_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_PHOTOS", 2)
    for name in "abcd":
        (tmp_path / f"{name}.jpg").touch()
    with pytest.raises(InputError, match="more photos than the limit of 2"):
        find_photos([tmp_path])


def test_folders_give_their_photos_and_nothing_else(tmp_path):
    wanted = [tmp_path / name for name in ("A.JPG", "b.HEIC", "day 2/c.png")]
    others = ("._A.JPG", "notes.txt", "b.MOV", ".thumbnails/d.jpg", "A.overlay.jpg")
    for path in (*wanted, *(tmp_path / name for name in others)):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    assert find_photos([tmp_path, wanted[0]]) == wanted
    assert find_photos([tmp_path / "*.HEIC"]) == wanted[1:2]
    with pytest.raises(InputError, match="no such file or folder"):
        find_photos([tmp_path / "e.jpg"])
