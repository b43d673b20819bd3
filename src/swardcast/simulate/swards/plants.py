"""The plants of a simulated sward. Every blade, leaflet, stalk and floret is a bent ribbon."""

from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import ArrayLike

from swardcast.simulate.swards.settings import SwardSettings

STATIONS = 9
ALONG = (1 - np.cos(np.linspace(0, np.pi, STATIONS))) / 2  # closer at the ends, which curve most
BLADE = np.minimum(0.65 + 1.5 * ALONG, 1) * (1 - ALONG**3) ** 0.8
TORN_BLADE = np.minimum(0.65 + 1.5 * ALONG, 1) * (1 - 0.3 * ALONG**2)
LEAFLET = np.sqrt(1 - (2 * ALONG**1.3 - 1) ** 2)
OVAL = np.sqrt(1 - (2 * ALONG - 1) ** 2)
STALK = np.ones(STATIONS)
DEAD_AREA_M2_KG = 15
MM2_PER_HA = 1e10
BLADES_PER_TUFT = 9
FLORETS_PER_HEAD = 70
LEAVES_PER_WEED = 7
STEMS_PER_CROWN, LEAVES_PER_STEM = 6, 16


class Part(IntEnum):
    """What a pixel of a simulated sward shows."""

    SOIL = 0
    GRASS = 1
    CLOVER = 2
    DEAD = 3
    FLOWER = 4
    WEED = 5


@dataclass(frozen=True)
class Ribbons:
    """Plant organs, one a row. Points are x, y and height. [mm]"""

    middle: np.ndarray  # organ, station, xyz
    side: np.ndarray  # the unit vector across the organ at each station
    normal: np.ndarray
    half_width: np.ndarray  # organ, station
    part: np.ndarray
    colour: np.ndarray  # organ, base or tip, linear RGB
    fold: np.ndarray  # the slope of each half, up from the midrib
    mark: np.ndarray

    @property
    def area_mm2(self) -> np.ndarray:
        """Return each organ's area, on one side."""
        lengths = np.linalg.norm(np.diff(self.middle, axis=1), axis=2)
        return (lengths * (self.half_width[:, 1:] + self.half_width[:, :-1])).sum(axis=1)


def linear_rgb(hue: ArrayLike, saturation: ArrayLike, value: ArrayLike) -> np.ndarray:
    """Return reflectances, one row a colour, from colours as a screen shows them."""
    hsv = np.broadcast_arrays(np.mod(hue, 360), np.clip(saturation, 0, 1), np.clip(value, 0, 1))
    image = np.stack(hsv, axis=-1).astype(np.float32).reshape(1, -1, 3)
    return cv2.cvtColor(image, cv2.COLOR_HSV2RGB)[0] ** 2.2 if image.size else image[0]


def smooth_noise(rng: np.random.Generator, shape: tuple[int, int], cell: float) -> np.ndarray:
    """Return noise of about unit spread, with features `cell` elements across."""
    coarse = [int(size / max(cell, 1)) + 2 for size in shape]
    noise = rng.standard_normal(coarse, dtype=np.float32)
    return cv2.resize(noise, shape[::-1], interpolation=cv2.INTER_CUBIC)


def grow(
    settings: SwardSettings, rng: np.random.Generator, extent_mm: tuple[float, float]
) -> tuple[Ribbons, dict[Part, float]]:
    """Return the plants on a plot of this width and length, and their masses. [kg DM/ha]"""
    plot = _Plot(settings, rng, extent_mm)
    groups = [plot.grass(), *plot.clover(), plot.weeds(), *plot.dead(), plot.flowers()]
    if settings.lucerne_share:
        groups += plot.lucerne()
    plants = Ribbons(
        **{name: np.concatenate([vars(g)[name] for g in groups]) for name in vars(groups[0])}
    )
    areas = np.bincount(plants.part, plants.area_mm2, minlength=len(Part))
    return plants, {part: float(areas[part] / plot.area_per_mass(part)) for part in Part}


class _Plot:
    """Sows each kind of plant until it has the leaf area that its mass calls for."""

    def __init__(
        self, settings: SwardSettings, rng: np.random.Generator, extent_mm: tuple[float, float]
    ) -> None:
        self.settings, self.rng, self.extent_mm = settings, rng, extent_mm
        self.cell_mm = settings.patch_mm / 12
        self.shape = (
            max(round(extent_mm[1] / self.cell_mm), 1),
            max(round(extent_mm[0] / self.cell_mm), 1),
        )
        self.vigour, self.clover_patches, self.wind, self.yellowing = (
            smooth_noise(rng, self.shape, 12).ravel()
            + 0.4 * smooth_noise(rng, self.shape, 4).ravel()
            for _ in range(4)
        )
        self.living_kg_ha = settings.total_kg_dm_ha * (1 - settings.dead_share)
        self.other_kg_ha = self.living_kg_ha * (1 - settings.clover_share)
        self.canopy_mm = 0.5 * settings.blade_length_mm

    def area_per_mass(self, part: Part) -> float:
        """Return the leaf area on the plot for each kg DM/ha. [mm2]"""
        m2_kg = DEAD_AREA_M2_KG if part == Part.DEAD else self.settings.leaf_area_m2_kg
        return m2_kg * 1e6 * self.extent_mm[0] * self.extent_mm[1] / MM2_PER_HA

    def grass(self) -> Ribbons:
        s, rng = self.settings, self.rng
        mass = self.other_kg_ha * (1 - s.weed_share) * (1 - s.lucerne_share)
        n = self._count(Part.GRASS, mass, 0.8 * s.blade_length_mm * s.blade_width_mm)
        tufts = n // BLADES_PER_TUFT + 1
        roots, cells = self._places(tufts, s.patchiness * self.vigour - 0.5 * self.clover_patches)
        tuft = rng.integers(tufts, size=n)
        size, cell = self._scatter(tufts, 0.2)[tuft], cells[tuft]
        lies = rng.uniform(0, 2 * np.pi) + self.wind[cell]
        heading = np.angle(np.exp(2j * np.pi * rng.random(n)) + 2 * s.lodging * np.exp(1j * lies))
        start = roots[tuft] + rng.normal(0, 4, (n, 3))
        start[:, 2] = rng.uniform(0, 0.4 * self.canopy_mm, n)
        hue = s.leaf_hue + rng.normal(0, 4, tufts)[tuft] + 3 * self.yellowing[cell]
        colour = self._green(hue)
        withered = rng.random(n) < 0.08 + 0.5 * s.dead_share
        colour[withered, 1] = (colour[withered, 1] + self._straw(withered.sum())[:, 0]) / 2
        torn = rng.random((n, 1)) < 25 / s.blade_length_mm
        width = s.blade_width_mm * np.sqrt(size) * self._scatter(n, 0.25)
        return self._ribbons(
            Part.GRASS,
            start,
            heading,
            s.blade_length_mm * size * self._scatter(n, 0.25),
            width[:, None] * np.where(torn, TORN_BLADE, BLADE),
            colour,
            rise=rng.uniform(0.5, 1.5, n),
            droop=rng.uniform(0, 1.3, n),
            curl=0.7,
            twist=1.3,
        )

    def clover(self) -> tuple[Ribbons, Ribbons]:
        """Return the leaflets, in threes, and their stalks."""
        s, rng = self.settings, self.rng
        leaf_mm2 = 3 * 0.79 * s.leaflet_shape * s.leaflet_mm**2 + 0.8 * self.canopy_mm
        n = self._count(Part.CLOVER, self.living_kg_ha * s.clover_share, leaf_mm2)
        hub, cell = self._places(n, s.patchiness * self.vigour + 0.7 * self.clover_patches)
        level = rng.beta(2.5, 2, n)
        hub[:, 2] = 4 + 1.5 * self.canopy_mm * level
        size = s.leaflet_mm * self._scatter(n, 0.2) * (0.72 + 0.5 * level)
        facing, tilt = rng.uniform(0, 2 * np.pi, (2, n, 1))
        heading = facing + np.array([-2.0, 0, 2.0]) + rng.normal(0, 0.14, (n, 3))
        slope, cupping = np.abs(rng.normal(0, 0.5, (n, 1))), rng.normal(0.25, 0.25, (n, 1))
        length = np.repeat(size, 3) * self._scatter(3 * n, 0.06)
        colour = self._green(s.leaf_hue + s.clover_hue_shift + 3 * self.yellowing[cell])
        leaflets = self._ribbons(
            Part.CLOVER,
            np.repeat(hub, 3, axis=0),
            heading.ravel(),
            length,
            (length * s.leaflet_shape * self._scatter(3 * n, 0.1))[:, None] * LEAFLET,
            np.repeat(colour, 3, axis=0),
            rise=(cupping + slope * np.cos(heading - tilt)).ravel(),
            droop=rng.normal(0.2, 0.3, 3 * n),
            roll=(-slope * np.sin(heading - tilt)).ravel(),
            mark=np.repeat(s.mark * rng.uniform(0.3, 1.2, n), 3),
        )
        stalks = self._ribbons(
            Part.CLOVER,
            hub - [0, 0, 1],
            rng.uniform(0, 2 * np.pi, n),
            hub[:, 2],
            np.outer(size / 16, STALK),
            1.3 * self._green(np.full(n, s.leaf_hue - 12)),
            rise=rng.uniform(-1.4, -0.5, n),
            curl=0.6,
        )
        return leaflets, stalks

    def weeds(self) -> Ribbons:
        """Return rosettes like those of plantain and dock."""
        s, rng = self.settings, self.rng
        mass, leaf_mm = self.other_kg_ha * s.weed_share, (25 + self.canopy_mm) * s.weed_size
        broader = s.weed_size**0.5
        rosettes = self._count(Part.WEED, mass, LEAVES_PER_WEED * 0.23 * broader * leaf_mm**2)
        plant = np.repeat(np.arange(rosettes), LEAVES_PER_WEED)
        n = len(plant)
        length = leaf_mm * self._scatter(rosettes, 0.25)[plant] * self._scatter(n, 0.2)
        return self._ribbons(
            Part.WEED,
            self._places(rosettes, self.vigour)[0][plant] + [0, 0, 0.5 * self.canopy_mm],
            2.4 * np.arange(n) + rng.normal(0, 0.3, n),
            length,
            np.outer(length * rng.uniform(0.18, 0.42, rosettes)[plant] * broader, OVAL),
            self._green(s.leaf_hue + rng.normal(0, 8, rosettes)[plant]),
            rise=rng.uniform(0.4, 1.1, n),
            droop=rng.uniform(0.3, 1.0, n),
            curl=0.3,
            twist=0.4,
        )

    def lucerne(self) -> tuple[Ribbons, ...]:
        """Return upright stems, their narrow leaflets in threes, and their purple flowers."""
        s, rng = self.settings, self.rng
        mass = self.other_kg_ha * (1 - s.weed_share) * s.lucerne_share
        leaf_mm2 = 3 * 0.79 * s.lucerne_shape * (0.87 * s.lucerne_leaflet_mm) ** 2
        n = self._count(Part.WEED, mass, LEAVES_PER_STEM * leaf_mm2 + 1.8 * s.lucerne_mm)
        crowns = self._places(n // STEMS_PER_CROWN + 1, s.patchiness * self.vigour)[0]
        stems = self._ribbons(
            Part.WEED,
            rng.choice(crowns, n) + rng.normal(0, 10, (n, 3)),
            rng.uniform(0, 2 * np.pi, n),
            s.lucerne_mm * self._scatter(n, 0.2),
            np.outer(np.full(n, 1.8), STALK),
            1.3 * self._green(np.full(n, s.leaf_hue - 15)),
            rise=rng.uniform(1.15, 1.55, n),
            droop=rng.normal(0, 0.2, n),
        )
        # Leaves spiral up a stem, and are smaller, closer and more upright near its tip.
        stem, node = np.divmod(np.arange(n * LEAVES_PER_STEM), LEAVES_PER_STEM)
        age, leaves = (node + rng.random(len(node))) / LEAVES_PER_STEM, len(node)
        base, tip = stems.middle[stem, 3], stems.middle[stem, -1]
        facing = 2.4 * node + rng.uniform(0, 2 * np.pi, n)[stem] + rng.normal(0, 0.4, leaves)
        size = s.lucerne_leaflet_mm * self._scatter(leaves, 0.15) * np.minimum(0.5 + 1.2 * age, 1)
        outward = np.column_stack([np.cos(facing), np.sin(facing), np.full(leaves, 0.4)])
        hub = tip + (base - tip) * age[:, None] ** 1.6 + outward * (1.2 * size * age**0.6)[:, None]
        fan = np.outer(rng.uniform(0.7, 1.5, leaves), [-1, 0, 1]) + rng.normal(0, 0.15, (leaves, 3))
        # The middle leaflet has a stalk of its own, which clover's lacks.
        start = hub[:, None] + (0.2 * size[:, None] * outward)[:, None] * np.c_[[0, 1, 0]]
        length = np.repeat(size, 3) * self._scatter(3 * leaves, 0.08)
        leaflets = self._ribbons(
            Part.WEED,
            start.reshape(-1, 3),
            (facing[:, None] + fan).ravel(),
            length,
            np.outer(length * s.lucerne_shape * self._scatter(3 * leaves, 0.12), LEAFLET),
            np.repeat(self._green(s.leaf_hue + 10 * (age - 0.5)), 3, axis=0),
            rise=np.repeat(0.8 - 0.7 * age, 3) + rng.normal(0, 0.3, 3 * leaves),
            droop=rng.normal(0.2, 0.3, 3 * leaves),
            roll=rng.normal(0, 0.45, 3 * leaves),
        )
        heads = stems.middle[rng.random(n) < s.lucerne_flowering, -1] + [0, 0, 25]
        purple = linear_rgb(rng.uniform(260, 300, len(heads)), 0.4, 0.8)
        return stems, leaflets, self._heads(Part.WEED, heads, 0.7 * purple, purple)

    def dead(self) -> tuple[Ribbons, Ribbons]:
        """Return litter on the ground, and dead leaves and stems that still stand."""
        s = self.settings
        mass = s.total_kg_dm_ha * s.dead_share
        return (
            self._straws(0.45 * mass, 16, steepest=0.35),
            self._straws(0.55 * mass, 0.7 * s.blade_length_mm, steepest=1.2),
        )

    def flowers(self) -> Ribbons:
        """Return clover heads, held at the top of the canopy."""
        s, rng = self.settings, self.rng
        area_m2 = self.extent_mm[0] * self.extent_mm[1] / 1e6
        heads = rng.poisson(s.flowers_m2 * s.clover_share * area_m2)
        centre = self._places(heads, s.patchiness * self.vigour + self.clover_patches)[0]
        centre[:, 2] = self.canopy_mm * rng.uniform(1.1, 1.8, heads)
        tip = linear_rgb(55 - 90 * s.flower_redness, 0.08 + 0.4 * s.flower_redness, [0.9] * heads)
        base = linear_rgb(rng.uniform(25, 80, heads), 0.45, 0.6)
        return self._heads(Part.FLOWER, centre, base, tip)

    def _heads(self, part: Part, centre: np.ndarray, base: np.ndarray, tip: np.ndarray) -> Ribbons:
        """Return balls of florets, given each ball's colours at their base and tip."""
        rng, head = self.rng, np.repeat(np.arange(len(centre)), FLORETS_PER_HEAD)
        n = len(head)
        return self._ribbons(
            part,
            centre[head] + rng.normal(0, 1.2, (n, 3)),
            rng.uniform(0, 2 * np.pi, n),
            rng.uniform(7, 11, len(centre))[head] * self._scatter(n, 0.06),
            np.outer(np.full(n, 2.4), LEAFLET),
            np.stack([base, tip], axis=1)[head],
            rise=np.arcsin(rng.uniform(-0.3, 1, n)),
        )

    def _straws(self, mass_kg_ha: float, length_mm: float, *, steepest: float) -> Ribbons:
        rng, width_mm = self.rng, 0.6 + 0.3 * self.settings.blade_width_mm
        n = self._count(Part.DEAD, mass_kg_ha, 0.87 * length_mm * width_mm)
        start = self._places(n, -self.yellowing)[0]
        start[:, 2] = rng.uniform(1, 3 + 0.5 * length_mm * steepest**2, n)
        rise = rng.uniform(0, steepest, n)
        return self._ribbons(
            Part.DEAD,
            start,
            rng.uniform(0, 2 * np.pi, n),
            length_mm * self._scatter(n, 0.45),
            np.outer(width_mm * self._scatter(n, 0.35), TORN_BLADE),
            self._straw(n),
            rise=rise,
            droop=rise * rng.uniform(0, 1.6, n),
            curl=0.9,
            twist=1.5,
        )

    def _count(self, part: Part, mass_kg_ha: float, each_mm2: float) -> int:
        return int(mass_kg_ha * self.area_per_mass(part) / each_mm2 + self.rng.random())

    def _scatter(self, n: int, spread: float) -> np.ndarray:
        """Return factors with a mean of one."""
        return self.rng.lognormal(-(spread**2) / 2, spread, n)

    def _places(self, n: int, liking: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return points on the ground, denser where `liking` is high, and the cell of each."""
        density = 1 / (1 + np.exp(1 - 1.6 * liking.astype(float)))
        cells = self.rng.choice(density.size, n, p=density / density.sum())
        row, column = np.unravel_index(cells, self.shape) + self.rng.random((2, n))
        x, y = column * self.extent_mm[0] / self.shape[1], row * self.extent_mm[1] / self.shape[0]
        return np.column_stack([x, y, np.zeros(n)]), cells

    def _green(self, hue: np.ndarray) -> np.ndarray:
        rng, n = self.rng, len(hue)
        hue = hue + rng.normal(0, 4, n) - 28 * (rng.random(n) < 0.03)
        saturation = self.settings.leaf_saturation + rng.normal(0, 0.07, n)
        value = 0.5 * self._scatter(n, 0.12)
        ends = linear_rgb(hue - 5, saturation, 1.05 * value), linear_rgb(hue, saturation, value)
        return np.stack(ends, axis=1)

    def _straw(self, n: int) -> np.ndarray:
        bleached = self.rng.random(n)
        saturation = self.settings.straw_saturation * (1.5 - bleached)
        hue = 30 + 14 * bleached + self.rng.normal(0, 5, n)
        colour = linear_rgb(hue, saturation, 0.42 + 0.42 * bleached)
        return np.stack([0.8 * colour, colour], axis=1)

    def _ribbons(
        self,
        part: Part,
        start: np.ndarray,
        heading: np.ndarray,
        length_mm: np.ndarray,
        width_mm: np.ndarray,
        colour: np.ndarray,
        *,
        rise: np.ndarray,
        droop: np.ndarray | float = 0,
        roll: np.ndarray | float = 0,
        curl: float = 0.1,
        twist: float = 0.25,
        mark: ArrayLike = 0,
    ) -> Ribbons:
        """Bend ribbons from their bases. Angles are in radians; curl and twist are spreads."""
        n, rng = len(start), self.rng

        def turning(first: np.ndarray, change: np.ndarray) -> np.ndarray:
            return (np.reshape(first, (-1, 1)) + np.outer(change, ALONG)).astype(np.float32)

        azimuth = turning(heading, rng.normal(0, curl, n))
        elevation = turning(rise, -np.broadcast_to(droop, n))
        bank = turning(roll + rng.normal(0, twist / 2, n), rng.normal(0, twist, n))[..., None]
        east, north, flat = np.cos(azimuth), np.sin(azimuth), np.cos(elevation)
        ahead = np.stack([flat * east, flat * north, np.sin(elevation)], axis=-1)
        left = np.stack([-north, east, np.zeros_like(east)], axis=-1)
        up = np.cross(ahead, left)
        steps = np.outer(length_mm, np.diff(ALONG, prepend=0))[..., None] * ahead
        return Ribbons(
            middle=(start[:, None] + steps.cumsum(axis=1)).astype(np.float32),
            side=np.cos(bank) * left + np.sin(bank) * up,
            normal=np.cos(bank) * up - np.sin(bank) * left,
            half_width=(width_mm / 2).astype(np.float32),
            part=np.full(n, part, np.uint8),
            colour=colour.astype(np.float32),
            fold=rng.uniform(0.1, 0.9, n).astype(np.float32),
            mark=np.broadcast_to(mark, n).astype(np.float32),
        )
