"""Whether a photo that was turned, converted or reduced gives the same total, by both methods."""

import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image

from swardcast.api.photos import load
from swardcast.photos.method import CLASSIC, LEARNED
from swardcast.photos.reading import ASSUMED_HEIGHT_M, Scale, open_photo
from swardcast.progress import track

MOST_CHANGE = 5  # per cent
# The second loses more than resolution, so it is shown and has no target.
COARSE, SOFT = "halved at JPEG quality 75", "halved by a bilinear filter, which blurs"

WRONG_HEIGHTS = (0.8, 1.25)  # as a share of the assumed one


def saved_again(path, folder):
    """Return copies of a photo, by the way in which each was made."""
    names = {"rotated": "a.jpg", "as HEIC": "b.heic", "halved": "c.jpg"}
    copies = {way: Path(folder, n) for way, n in (names | {COARSE: "d.jpg", SOFT: "e.jpg"}).items()}
    turned, heic, half, coarse, soft = copies.values()
    with Image.open(path) as image:
        image.transpose(Image.Transpose.ROTATE_90).save(turned, quality=90)
        pillow_heif.from_pillow(image).save(heic, quality=60, enc_params={"preset": "ultrafast"})
        size = image.width // 2, image.height // 2
        image.resize(size, Image.Resampling.LANCZOS).save(half, quality=90)
        image.resize(size, Image.Resampling.BICUBIC).save(coarse, quality=75)
        image.resize(size, Image.Resampling.BILINEAR).save(soft, quality=85)
    return copies


def run(cuts, targets):
    methods, changes = {name: load(name) for name in (LEARNED, CLASSIC)}, defaultdict(list)
    shares = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for cut in track(cuts, "Reading copies", total=len(cuts)):
            copies = saved_again(cut.path, folder)
            for name, method in methods.items():
                own, *others = (
                    method.analyse(open_photo(path, mm_per_px=method.mm_per_px))
                    for path in (cut.path, *copies.values())
                )
                for way, copy in zip(copies, others, strict=True):
                    changes[name, way].append(100 * abs(copy.total.value / own.total.value - 1))
                    shares[name].append(100 * abs(copy.clover_share.value - own.clover_share.value))
    print(f"\nChange in the total of {len(cuts)} real photos (%)")
    for (name, way), each in changes.items():
        over = sum(change > MOST_CHANGE for change in each)
        label = f"{name}: {way}, median {np.median(each):.1f}, {over} over {MOST_CHANGE}, worst"
        if way == SOFT:
            print(f"        {label}: {max(each):.1f}")
        else:
            targets.check(label, max(each), at_most=MOST_CHANGE)
    for name, each in shares.items():
        print(f"        {name}: clover share, in any copy, moved at most {max(each):.1f} points")
    wrong_height(cuts, methods[LEARNED])


def wrong_height(cuts, method):
    """Print what a wrong camera height does. That is no copy, so it has no target."""

    def read(cut, share):
        scale = Scale(ASSUMED_HEIGHT_M * share)
        seen = method.analyse(open_photo(cut.path, mm_per_px=method.mm_per_px, scale=scale))
        return seen.total.value, seen.clover_share.value

    own = np.array([read(cut, 1) for cut in cuts])
    for share in WRONG_HEIGHTS:
        other = np.array([read(cut, share) for cut in cuts])
        totals, points = 100 * abs(other[:, 0] / own[:, 0] - 1), 100 * abs(other - own)[:, 1]
        print(
            f"        learned: camera height times {share}: median {np.median(totals):.1f}, worst "
            f"{totals.max():.1f}; clover share moved at most {points.max():.1f} points"
        )
