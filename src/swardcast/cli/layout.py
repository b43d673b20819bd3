"""Results laid out for a terminal. It is all plain text, so a name is never read as markup."""

import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len

from swardcast.advice.results import Comparison, Forecast, Result, Score, Status
from swardcast.farm.entries import tidy
from swardcast.report import wording
from swardcast.report.formats import Units, counted, day

LONGEST_IN_COLUMN = 24
SHORTEST_BAR, LONGEST_BAR = 12, 40
RECENT_WALKS = 8
METHODS = {
    "twin": "Twin",
    "last_reading": "Last reading",
    "last_reading_plus_growth": "Last reading plus farm growth",
    "last_reading_plus_growth_reset": "The same, reset at each grazing",
}


def status_text(status: Status, width: int) -> str:
    """Return the verdict, the main figures, the wedge and what to check."""
    units, verdict = Units.of(status), wording.verdict(status)
    size = f"{counted(len(status.paddock_rows), 'paddock')}, {units.area(status.area_ha)}"
    key = [
        "▓ from the low end to the cover",
        "░ on to the high end",
        *(["| target"] if status.feed else []),
    ]
    key += [f"{sign} {meaning}" for sign, meaning in wording.table_marks(status).items()]
    checks = [f"{label}: {text}" for label, text in wording.checks(status, most=30)]
    checks += [f"Measured by: {text}" for text in [wording.measured_by(status)] if text]
    return joined(
        [f"{title(status)}: {size} {units.area_unit}"],
        said(verdict, width),
        table(wording.figures(status), "<><<"),
        [
            f"Feed wedge, {units.cover_unit}",
            *_wedge(status, width),
            *wrapped([", ".join(key)], width),
        ],
        wrapped(checks, width, indent="  "),
        wrapped([status.weather, wording.RANGES, *status.credits], width),
    )


def _wedge(status: Status, width: int) -> list[str]:
    units, rows = Units.of(status), wording.wedge_order(status)
    floor = min(0, *(row.low for row in rows))
    targets = [row.target if status.feed else None for row in rows]
    top = max(floor + 1, *(row.high for row in rows), *filter(None, targets))
    heading = ["Paddock", units.area_unit, "Cover", "", "Range", "", "Reading", ""]
    cells = [
        [
            row.name,
            units.area(row.area_ha),
            units.cover(row.cover),
            wording.mark(row),
            units.cover(row.low, row.high),
            "",
            *wording.reading(row, units, status.date),
        ]
        for row in rows
    ]
    align = "<>><><><"
    taken = max(map(cell_len, table([heading, *cells], align, gap=1)))
    length = min(max(width - taken - 3, SHORTEST_BAR), LONGEST_BAR)

    def reach(cover: float) -> int:
        return max(round((cover - floor) / (top - floor) * length), 0)

    for line, row, target in zip(cells, rows, targets, strict=True):
        bar = ("█" * reach(row.low)).ljust(reach(row.cover), "▓")
        bar = bar.ljust(reach(row.high), "░").ljust(length)
        if target is not None:
            at = max(reach(target) - 1, 0)
            bar = f"{bar[:at]}|{bar[at + 1 :]}"
        line[5] = f" {bar}"
    return table([heading, *cells], align, gap=1)


def forecast_text(forecast: Forecast, width: int) -> str:
    """Return where cover is heading, then each day, then each paddock."""
    units, demand, last = Units.of(forecast), forecast.demand, forecast.day_rows[-1]
    growth = (
        f"Growth should average {units.whole(forecast.growth)} {units.rate_unit} "
        f"(range {units.whole(forecast.growth_low, forecast.growth_high)}). "
    )
    if demand is None:
        growth += "Enter a mob to set demand against it."
    else:
        balance = wording.balance(units, forecast.growth, demand)
        growth += f"Demand, with the mobs as entered, is {units.whole(demand)}: {balance}."
    days = [
        [
            f"{row.date:%a} {day(row.date, forecast.date)}",
            units.farm_cover(row.average_cover),
            units.farm_cover(row.low, row.high),
            units.whole(row.growth),
            units.whole(row.growth_low, row.growth_high),
        ]
        for row in forecast.day_rows
    ]
    paddocks = [
        [row.name, units.cover(row.cover), units.cover(row.low, row.high)]
        for row in sorted(forecast.paddock_rows, key=lambda row: -row.cover)
    ]
    return joined(
        [f"{title(forecast)}: {counted(len(days), 'day')} ahead"],
        wrapped([wording.outlook(forecast), growth], width),
        [
            f"Average cover in {units.cover_unit}, growth in {units.rate_unit}",
            *table([["Day", "Cover", "Range", "Growth", "Range"], *days], "<>>>>"),
        ],
        [
            f"Paddocks on {day(last.date, forecast.date)} if left ungrazed, {units.cover_unit}",
            *table([["Paddock", "Cover", "Range"], *paddocks], "<>>"),
        ],
        wrapped([forecast.weather, wording.RANGES, *forecast.credits], width),
    )


def score_text(score: Score, width: int) -> str:
    """Return the twin's errors beside the plain methods', in all and for the recent walks."""
    units, overall = Units.of(score), score.overall
    if overall is None:
        text = "Nothing to score yet. It takes a second reading of a paddock, on a later day."
        return joined([title(score)], wrapped([text], width))
    plain = {key: getattr(overall, key).rmse for key in METHODS if key != "twin"}
    summary = (
        f"Over {counted(overall.readings, 'reading')}, the estimate made beforehand missed by "
        f"{units.whole(overall.twin.rmse)} {units.mass_unit} (RMSE), and the best plain method "
        f"by {units.whole(min(plain.values()))}. "
        f"The range held {overall.twin.coverage:.0%} of them, and should hold 80%."
    )
    walks = [
        [
            day(walk.date, score.date),
            str(walk.readings),
            *_errors(walk, "twin", units),
            *(units.whole(getattr(walk, key).rmse) for key in plain),
        ]
        for walk in score.walks[-RECENT_WALKS:]
    ]
    heading = [
        ["", "", "Twin", "", "", "Last", "+ growth", "+ reset"],
        ["Walk", "Readings", "Bias", "RMSE", "In range", "RMSE", "RMSE", "RMSE"],
    ]
    sources = ", ".join(f"{name} {units.whole(sd)}" for name, sd in score.source_errors.items())
    notes = [
        "Bias is the estimate less the reading. RMSE is the size of a typical miss, and includes "
        "the reading's own error.",
        f"That error, as learnt on this farm: {sources} {units.mass_unit}.",
    ]
    return joined(
        [title(score)],
        wrapped([summary], width),
        _sensors(score, width),
        _comparison("All readings", overall, units),
        _comparison("No grazing or cut recorded since the reading before", score.ungrazed, units),
        [f"Recent walks, {units.mass_unit}", *table([*heading, *walks], "<>>>>>>>")],
        wrapped(notes, width),
    )


def _sensors(score: Score, width: int) -> list[str]:
    if not score.sensors:
        return []
    return [
        f"What each source adds to the walks, {Units.of(score).mass_unit}",
        *table(wording.sensors_added(score), "<>>><"),
        *wrapped([wording.sensors_note(score)], width),
    ]


def _comparison(label: str, comparison: Comparison | None, units: Units) -> list[str]:
    if comparison is None:
        return [f"{label}: none"]
    rows = [[*_errors(comparison, key, units), name] for key, name in METHODS.items()]
    return [
        f"{label} ({comparison.readings}), {units.mass_unit}",
        *table([["Bias", "RMSE", "In range", "Method"], *rows], ">>><"),
    ]


def _errors(comparison: Comparison, method: str, units: Units) -> list[str]:
    errors = getattr(comparison, method)
    held = "" if errors.coverage is None else f"{errors.coverage:.0%}"
    return [f"{int(units.whole(errors.bias)):+}", units.whole(errors.rmse), held]


def title(result: Result) -> str:
    """Return the farm and the day."""
    return f"{tidy(result.farm)}, {result.date:%A} {day(result.date)}"


def said(verdict: wording.Verdict, width: int) -> list[str]:
    """Return a verdict as lines."""
    return wrapped([f"{verdict.headline.upper()}. {verdict.reason}"], width)


def table(rows: Sequence[Sequence[str]], align: str, gap: int = 2) -> list[str]:
    """Return rows in columns. A very long first cell gets a line of its own, and is not cut."""
    spread: list[Sequence[str]] = []
    for first, *rest in rows:
        spread += (
            [[first], ["", *rest]] if cell_len(first) > LONGEST_IN_COLUMN else [[first, *rest]]
        )
    widths = [max(cell_len(row[at]) for row in spread if row[1:]) for at in range(len(align))]

    def padded(cell: str, size: int, side: str) -> str:
        return f"{cell:{side}{max(size + len(cell) - cell_len(cell), 1)}}"

    return [
        (" " * gap)
        .join(padded(*column) for column in zip(row, widths, align, strict=False) if column[1])
        .rstrip()
        for row in spread
    ]


def wrapped(paragraphs: Iterable[str], width: int, indent: str = "") -> list[str]:
    """Return paragraphs as lines."""
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_on_hyphens=False)
    return [line for text in paragraphs for line in wrapper.wrap(text)]


def joined(*blocks: list[str]) -> str:
    """Return the blocks that have lines, with a blank line between them."""
    return "\n\n".join("\n".join(block) for block in blocks if block)
