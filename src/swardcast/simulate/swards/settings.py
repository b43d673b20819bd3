"""What a simulated sward is made from, and the named families that settings are drawn from.

Every figure is a default, chosen so that the pictures resemble photos of pasture.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

Span = tuple[float, float]


@dataclass(frozen=True)
class SwardSettings:
    """One sward, its light and its camera. Hues are in degrees, and shares run from 0 to 1."""

    total_kg_dm_ha: float = 2200
    dead_share: float = 0.1  # of the total
    clover_share: float = 0.3  # of living matter
    weed_share: float = 0.0  # broad-leaved weeds, of the living matter that is not clover
    weed_size: float = 1.0  # 1 is a plantain, and 2.5 a grown dock
    lucerne_share: float = 0.0  # of the living matter that is neither clover nor weeds
    lucerne_mm: float = 300  # a stem's length
    lucerne_leaflet_mm: float = 24
    lucerne_shape: float = 0.42  # a leaflet's width over its length
    lucerne_flowering: float = 0  # the share of stems
    leaf_area_m2_kg: float = 24  # for each kg of living dry matter, stubble included
    patchiness: float = 1.0  # 0 is an even lawn; 3 is clumps with bare ground between
    patch_mm: float = 90
    blade_length_mm: float = 60
    blade_width_mm: float = 3.0
    lodging: float = 0.2  # how far the blades lie one way
    leaflet_mm: float = 14  # length
    leaflet_shape: float = 0.85  # width over length
    mark: float = 0.4  # strength of the pale chevron
    flowers_m2: float = 0  # in a sward of pure clover
    flower_redness: float = 0
    leaf_hue: float = 95
    leaf_saturation: float = 0.55
    clover_hue_shift: float = 5
    gloss: float = 0.4
    straw_saturation: float = 0.35
    soil_hue: float = 25
    soil_saturation: float = 0.3
    soil_value: float = 0.45
    sun: float = 0.0  # the direct beam's share of the light; none under cloud
    sun_elevation_deg: float = 50
    shadow_share: float = 0  # of the frame, in the shadow of something outside it
    brightness: float = 0.48  # the mean level that the camera exposes for
    contrast: float = 1.25
    warmth: float = 0  # error of white balance: the log of red's gain over blue's
    tint: float = 0  # the log of green's gain
    blur_mm: float = 0.25
    sharpening: float = 1.0
    noise: float = 0.01
    jpeg_quality: float = 88

    @property
    def direct(self) -> bool:
        """Whether the sward is in sunshine."""
        return self.sun > 0


@dataclass(frozen=True)
class Family:
    """A kind of sward: a range for each setting, and how often the sun shines on it."""

    spans: Mapping[str, Span]
    sunny_share: float = 0.5

    def settings(self, seed: int) -> SwardSettings:
        """Draw one sward's settings. A range that reaches below zero may give none of a thing."""
        rng = np.random.default_rng([seed, *(round(abs(sum(s))) for s in self.spans.values())])
        drawn = {name: float(rng.uniform(*span)) for name, span in (USUAL | {**self.spans}).items()}
        for name in SOMETIMES_NONE:
            drawn[name] = max(drawn[name], 0)
        if rng.random() >= self.sunny_share:
            drawn["sun"] = 0
        return SwardSettings(**drawn)


SOMETIMES_NONE = ("clover_share", "weed_share", "mark", "flowers_m2", "shadow_share")
USUAL: dict[str, Span] = {
    "total_kg_dm_ha": (1200, 3600),
    "dead_share": (0.02, 0.3),
    "clover_share": (-0.15, 0.65),
    "weed_share": (-0.2, 0.08),
    "leaf_area_m2_kg": (18, 30),
    "patchiness": (0.3, 1.4),
    "patch_mm": (50, 160),
    "blade_length_mm": (35, 85),
    "blade_width_mm": (1.9, 3.8),
    "lodging": (0, 0.6),
    "leaflet_mm": (8, 17),
    "leaflet_shape": (0.72, 1.0),
    "mark": (-0.25, 0.7),
    "flowers_m2": (-150, 70),
    "flower_redness": (0, 0.25),
    "leaf_hue": (82, 106),
    "leaf_saturation": (0.38, 0.66),
    "clover_hue_shift": (-7, 12),
    "gloss": (0.1, 0.8),
    "straw_saturation": (0.15, 0.45),
    "soil_hue": (15, 38),
    "soil_saturation": (0.08, 0.36),
    "soil_value": (0.28, 0.68),
    "sun": (0.55, 0.82),
    "sun_elevation_deg": (32, 70),
    "shadow_share": (-1.0, 0.4),
    "brightness": (0.38, 0.55),
    "contrast": (1.05, 1.5),
    "warmth": (-0.15, 0.15),
    "tint": (-0.06, 0.04),
    "blur_mm": (0.1, 0.42),
    "sharpening": (0.4, 1.7),
    "noise": (0.003, 0.018),
    "jpeg_quality": (75, 96),
}

TRAINING = {
    "ryegrass_clover": Family({}),
    "clover_rich": Family({"clover_share": (0.55, 1.0), "dead_share": (0, 0.15)}),
    "grazed_short": Family(
        {
            "total_kg_dm_ha": (700, 1900),
            "blade_length_mm": (16, 35),
            "blade_width_mm": (1.5, 2.8),
            "leaflet_mm": (6, 12),
            "leaf_area_m2_kg": (24, 36),
        }
    ),
    "dry_summer": Family(
        {"dead_share": (0.35, 0.8), "clover_share": (-0.3, 0.5), "blade_width_mm": (1.6, 3.2)}
    ),
    "open_ground": Family(
        {
            "total_kg_dm_ha": (250, 1300),
            "patchiness": (1.5, 3.2),
            "clover_share": (-0.3, 1.0),
            "blade_length_mm": (22, 60),
            "leaflet_mm": (8, 16),
        }
    ),
    "broad_grass": Family(
        {
            "total_kg_dm_ha": (1800, 5000),
            "blade_length_mm": (60, 140),
            "blade_width_mm": (4.2, 8.5),
            "clover_share": (-0.3, 0.45),
            "leaflet_mm": (13, 23),
            "leaf_hue": (88, 118),
        }
    ),
}

LUCERNE: dict[str, Span] = {
    "lucerne_mm": (120, 550),
    "lucerne_leaflet_mm": (15, 36),
    "lucerne_shape": (0.28, 0.52),
    "lucerne_flowering": (-0.6, 0.4),
    "leaf_hue": (88, 130),
    "leaf_saturation": (0.28, 0.62),
}
# Broad leaves that are not clover, for a learner that would else know no other kind.
LOOKALIKES = {
    "lucerne": Family(
        LUCERNE
        | {
            "lucerne_share": (0.9, 1),
            "total_kg_dm_ha": (400, 3200),
            "clover_share": (0, 0),
            "dead_share": (0, 0.15),
            "patchiness": (0.5, 3),
        }
    ),
    "lucerne_mixture": Family(LUCERNE | {"lucerne_share": (0.2, 0.8)}),
    "docks_and_herbs": Family({"weed_share": (0.1, 0.6), "weed_size": (0.8, 3)}),
}

# Each lies outside every training family in at least one setting. Nothing is fitted on these.
HELD_OUT = {
    "red_clover_silage": Family(
        {
            "total_kg_dm_ha": (3000, 5500),
            "clover_share": (0.15, 0.7),
            "blade_length_mm": (130, 220),
            "blade_width_mm": (3.5, 6),
            "leaflet_mm": (24, 34),
            "leaflet_shape": (0.52, 0.7),
            "mark": (0.4, 0.9),
            "flowers_m2": (0, 80),
            "flower_redness": (0.7, 1),
        }
    ),
    "flowering_ley": Family(
        {"clover_share": (0.25, 0.7), "flowers_m2": (120, 300), "weed_share": (0.1, 0.2)}
    ),
    "low_sun": Family(
        {"sun_elevation_deg": (18, 30), "warmth": (0.2, 0.4), "clover_share": (0.05, 0.65)},
        sunny_share=1,
    ),
    "dull_day_old_phone": Family(
        {
            "brightness": (0.25, 0.35),
            "blur_mm": (0.45, 0.7),
            "noise": (0.018, 0.03),
            "jpeg_quality": (60, 75),
            "clover_share": (0.05, 0.65),
        },
        sunny_share=0,
    ),
}
