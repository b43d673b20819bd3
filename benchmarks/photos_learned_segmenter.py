"""Train the learned method's segmenter, on simulated swards of no held-out family."""

import cv2
import numpy as np
import torch
from torch.nn import functional

from swardcast.photos.learned.segmenter import DEAD, Segmenter, levelled, token_grid
from swardcast.photos.learned.tiles import FINE_PATCH_PX, MM_PER_PX, TILE_PATCHES, for_backbone
from swardcast.photos.learned.views import recoloured
from swardcast.progress import track
from swardcast.simulate.swards import LOOKALIKES, TRAINING, Part, draw_swards

ROUNDS, STEPS, BATCH, CROP_PATCHES = 3, 3000, 12, 6
TILE_PX = TILE_PATCHES * FINE_PATCH_PX
QUADRAT = 350 / TILE_PX / MM_PER_PX  # the scale at which a 70 cm quadrat is two tiles
FAMILIES = TRAINING | LOOKALIKES
# Swards of a family, by scale. The camera's height is usually a guess, and real leaves vary more.
SWARDS = {QUADRAT: 70, 0.6: 10, 1.35: 5}


def swards_at(zoom):
    """Return families and tiles, with pixels `zoom` times as wide as the method assumes."""
    first_seed, count = 1000 * list(SWARDS).index(zoom), SWARDS[zoom] * len(FAMILIES)
    swards = draw_swards(
        FAMILIES, count, first_seed=first_seed, size_px=TILE_PX, mm_per_px=MM_PER_PX * zoom
    )
    return list(track(swards, "Drawing swards", total=count))


def examples(backbone, swards, random):
    """Return tiles in other colours and often with less detail, their tokens and their labels."""
    tiles, tokens, labels = [], [], []
    for sward in track(swards, "Reading swards", total=len(swards)):
        tile = recoloured(sward.pixels, random)
        if random.random() < 0.45:
            tile = copied(tile, random.uniform(0.4, 0.9), int(random.integers(75, 93)))
        tiles.append(levelled(torch.from_numpy(tile[None]))[0].half())
        tokens.append(token_grid(backbone(for_backbone(tile[None])), TILE_PX)[0].half())
        labels.append(torch.from_numpy(np.where(sward.parts == Part.DEAD, DEAD, sward.mask)))
    return tiles, tokens, labels


def copied(pixels: np.ndarray, share: float, quality: int) -> np.ndarray:
    """Return a picture reduced, saved as JPEG and enlarged again."""
    small = cv2.resize(pixels, None, fx=share, fy=share, interpolation=cv2.INTER_AREA)
    saved = cv2.imencode(".jpg", small[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    small = np.asarray(cv2.imdecode(saved, cv2.IMREAD_COLOR_RGB))
    return cv2.resize(small, pixels.shape[1::-1], interpolation=cv2.INTER_CUBIC)


def crops(tiles, tokens, labels, random):
    """Return a batch of random crops, on the patches' grid."""
    batch = []
    for at in random.integers(len(tiles), size=BATCH):
        corner = random.integers(TILE_PATCHES - CROP_PATCHES + 1, size=2)
        patches = [slice(start, start + CROP_PATCHES) for start in corner]
        pixels = [slice(s.start * FINE_PATCH_PX, s.stop * FINE_PATCH_PX) for s in patches]
        # Now and then without tokens, so that it learns the leaves' own shapes too.
        guide = tokens[at][:, *patches] * (random.random() > 0.25)
        batch.append((tiles[at][:, *pixels], guide, labels[at][*pixels]))
    return [torch.stack(each) for each in zip(*batch, strict=True)]


def train_round(network, backbone, swards, seed):
    """Wear the pictures afresh, and train on them through one cycle of the learning rate."""
    random = np.random.default_rng(seed)
    data = examples(backbone, swards, random)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, STEPS, pct_start=0.1)
    for _ in track(range(STEPS), "Training the segmenter", total=STEPS):
        *inputs, labels = crops(*data, random)
        inputs = [each.to(backbone.dtype, memory_format=torch.channels_last) for each in inputs]
        with torch.autocast("cpu", enabled=backbone.dtype == torch.bfloat16):
            logits = functional.pixel_shuffle(network(*inputs), 2)
        optimiser.zero_grad()
        functional.cross_entropy(logits.float(), labels.long()).backward()
        optimiser.step()
        schedule.step()


def train_segmenter(backbone, swards):
    """Return a trained segmenter, and what its card says of it."""
    torch.manual_seed(0)
    network = Segmenter(backbone.width).to(memory_format=torch.channels_last)
    for seed in range(ROUNDS):
        train_round(network, backbone, swards, seed)
    about = {"simulated_swards": len(swards), "families": list(FAMILIES), "steps": ROUNDS * STEPS}
    return network.eval(), about
