"""The compiled loops over points and cells.

Each quarter of a cell keeps its highest and its lowest point. A point is one whole number: its
elevation in mm above a base, then four bits each for its place north and east in the quarter. The
place lets its height be taken above the ground that is right under it, once that is known. The
lowest is kept upside down, so that both are maxima and zero means none.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numba import njit

from swardcast.compiling import cached_njit
from swardcast.workers import cores

FULL = 2**31 - 1
LEVELS = 2**23 - 1
HIGH, LOW = 0, 1
KEEP, DROP, BLOCK = 0, 1, 2
# The DeepPaSTL authors' code keeps points from 0.3 m below the ground to 0.9 m above it.
LOWEST_MM, TALLEST_MM = -300.0, 900.0
KEPT_LOWS = 10
MOST_THREADS = 8

compiled = cached_njit(nogil=True, error_model="numpy")
inlined = njit(inline="always", error_model="numpy")


def by_rows(kernel: Callable[..., None], rows: int, *arguments: Any) -> None:
    """Share out the rows of a kernel whose last two arguments are its first row and its end."""
    threads = min(cores(), MOST_THREADS)
    edges = np.linspace(0, rows, threads + 1).astype(int).tolist()
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(lambda first, last: kernel(*arguments, first, last), edges, edges[1:]))


LOW_BYTE, SCRAMBLE = np.uint64(0xFF), np.uint64(0x9E3779B97F4A7C15)  # Fibonacci hashing


@compiled
def add_points(  # type: ignore[no-untyped-def]
    x,
    y,
    z,
    classes,
    flags,
    class_bits,
    withheld,
    roles,
    scales,
    offsets,
    every,
    ends,
    counts,
    blocked,
    out,
):
    """Put points in their cells. `scales` and `offsets` lead to 32nds of a cell, and to mm.

    Unless `every` is empty, a cell takes about one point in that many, whatever their order.
    `out` gathers the count of points beyond the cells, and their least and greatest x and y.
    """
    north, east = 32.0 * counts.shape[0], 32.0 * counts.shape[1]
    (sx, sy, sz), (ox, oy, oz) = scales, offsets
    flat, tally, marks = ends.reshape(-1), counts.reshape(-1), blocked.reshape(-1)
    columns = np.uint64(counts.shape[1])
    one, four, five, eight = np.uint64(1), np.uint64(4), np.uint64(5), np.uint64(8)
    for at in range(len(x)):
        role = roles[classes[at] & class_bits]
        if role == DROP or flags[at] & withheld:
            continue
        across, up, level = x[at] * sx + ox, y[at] * sy + oy, z[at] * sz + oz
        if not (0 <= across < east and 0 <= up < north):
            out[0] += 1
            out[1], out[2] = min(out[1], across), min(out[2], up)
            out[3], out[4] = max(out[3], across), max(out[4], up)
            continue
        i, j = np.uint64(np.int64(up)), np.uint64(np.int64(across))
        cell = (i >> five) * columns + (j >> five)
        tally[cell] += 1
        if role == BLOCK:
            marks[cell] = True
        elif 1 <= level < LEVELS:
            if len(every):
                place = np.uint64(level) << eight + eight | (i & LOW_BYTE) << eight | j & LOW_BYTE
                if (place * SCRAMBLE >> np.uint64(32)) % np.uint64(every[cell]):
                    continue
            point = np.int32(np.int64(level) << 8 | np.int64(i) % 16 << 4 | np.int64(j) % 16)
            quarter = cell * eight + (i >> four & one) * four + ((j >> four & one) << one)
            flat[quarter] = max(flat[quarter], point)
            flat[quarter + one] = max(flat[quarter + one], np.int32(FULL - point))


@inlined
def _ground(nodes, step, row, column):  # type: ignore[no-untyped-def]
    """Return the ground at a cell's middle, and its rise over a cell to the north and east."""
    up, across = (row + 0.5) / step - 0.5, (column + 0.5) / step - 0.5
    i, j = min(int(up), nodes.shape[0] - 2), min(int(across), nodes.shape[1] - 2)
    up, across = up - i, across - j
    south_rise, north_rise = nodes[i, j + 1] - nodes[i, j], nodes[i + 1, j + 1] - nodes[i + 1, j]
    south, north = nodes[i, j] + across * south_rise, nodes[i + 1, j] + across * north_rise
    rise = south_rise + up * (north_rise - south_rise)
    return south + up * (north - south), (north - south) / step, rise / step


@inlined
def _above(kept, end, quarter, ground):  # type: ignore[no-untyped-def]
    point = np.int64(kept) ^ (FULL * end)
    north = (quarter >> 1) * 16 + (point >> 4 & 15) - 15.5
    east = (quarter & 1) * 16 + (point & 15) - 15.5
    return (point >> 8) - ground[0] - (north * ground[1] + east * ground[2]) * (1 / 32)


@compiled
def floors(ends, nodes, step, block, every, support, within_mm, found, first, last):  # type: ignore[no-untyped-def]
    """Find the height above a surface of each block's floor, which no lone outlier sets.

    It is the lowest point with `support` more close below it. One row in `every` is looked at.
    """
    rows, columns = ends.shape[:2]
    lows = np.empty((found.shape[1], KEPT_LOWS))
    for i in range(first, last):
        lows[:] = np.inf
        for row in range(i * block, min((i + 1) * block, rows), every):
            for j in range(found.shape[1]):
                for column in range(j * block, min((j + 1) * block, columns)):
                    ground = _ground(nodes, step, row, column)
                    for quarter in range(4):
                        kept = ends[row, column, 2 * quarter + LOW]
                        height, at = _above(kept, LOW, quarter, ground), KEPT_LOWS - 1
                        if kept and height < lows[j, at]:
                            while at and lows[j, at - 1] > height:
                                lows[j, at] = lows[j, at - 1]
                                at -= 1
                            lows[j, at] = height
        for j in range(found.shape[1]):
            if lows[j, 0] < np.inf:
                found[i, j] = lows[j, 0]
            for at in range(KEPT_LOWS - support):
                if lows[j, at + support] - lows[j, at] <= within_mm:
                    found[i, j] = lows[j, at + support]
                    break


@compiled
def sample(ends, nodes, step, cells):  # type: ignore[no-untyped-def]
    """Return the heights above a surface of the eight points of some cells, NaN for none."""
    heights = np.full((len(cells), 8), np.nan)
    for at in range(len(cells)):
        row, column = cells[at] // ends.shape[1], cells[at] % ends.shape[1]
        ground = _ground(nodes, step, row, column)
        for slot in range(8):
            kept = ends[row, column, slot]
            height = _above(kept, slot & 1, slot >> 1, ground)
            heights[at, slot] = height if kept else np.nan
    return heights


@compiled
def layer(ends, nodes, step, noise_mm, tallies, first, last):  # type: ignore[no-untyped-def]
    """Add up four things of each node's low points, by their height above a surface.

    They are the count and the sum of those within three times the noise, and the counts in two thin
    bands: one on the surface, and one at twice the noise above it.
    """
    for row in range(first * step, min(last * step, ends.shape[0])):
        for j in range(nodes.shape[1]):
            count, total, core, over = 0, 0.0, 0, 0
            for column in range(j * step, min((j + 1) * step, ends.shape[1])):
                ground = _ground(nodes, step, row, column)
                for quarter in range(4):
                    height = _above(ends[row, column, 2 * quarter + LOW], LOW, quarter, ground)
                    near = abs(height) <= 3 * noise_mm
                    count += near
                    total += height if near else 0.0
                    core += abs(height) <= 0.7 * noise_mm
                    over += abs(height - 2 * noise_mm) <= 0.7 * noise_mm
            for at, found in enumerate((float(count), total, float(core), float(over))):
                tallies[at, row // step, j] += found


@compiled
def tops(ends, nodes, step, band_mm, heights, tall, first, last):  # type: ignore[no-untyped-def]
    """Find each cell's height, and its count of quarters that are too tall.

    The height is the mean of the points within `band_mm` of the highest that could be grass.
    """
    own = np.empty(8, np.float32)
    for row in range(first, last):
        for column in range(ends.shape[1]):
            ground, top, over = _ground(nodes, step, row, column), LOWEST_MM, 0
            for quarter in range(4):
                kept = ends[row, column, 2 * quarter + HIGH]
                high = _above(kept, HIGH, quarter, ground)
                low = _above(ends[row, column, 2 * quarter + LOW], LOW, quarter, ground)
                over += high > TALLEST_MM
                high = high if high <= TALLEST_MM else -np.inf
                low = low if low <= TALLEST_MM else -np.inf
                own[2 * quarter], own[2 * quarter + 1] = high, low
                top = max(top, max(high, low))
            count, total, least = 0, np.float32(0), np.float32(max(top - band_mm, LOWEST_MM))
            for slot in range(8):
                near = own[slot] >= least
                count += near
                total += own[slot] if near else np.float32(0)
            heights[row, column], tall[row, column] = total / count, over
