"""The week's plan for the shed wall: one sheet, in black and white."""

from datetime import date, timedelta

from swardcast.advice.plan_results import Plan
from swardcast.report import formats, plan_wording
from swardcast.report.page import template

MOST_MOBS_ACROSS = 4
# Rough sizes in lines of text, from which the type is scaled to fill one sheet.
SHEET_LINES, FIXED_LINES, LETTERS_PER_LINE = 72, 17, 115
SMALLEST, LARGEST = 0.62, 1.3


def plan_page(plan: Plan) -> str:
    """Return the first seven days of a plan as HTML."""
    days = [plan.date + timedelta(number) for number in range(7)]
    cells = {(row.mob, row.date): row for row in plan.mob_days if row.date <= days[-1]}
    mobs: dict[str, float] = {}
    for row in cells.values():
        mobs.setdefault(row.mob, row.head)
    proposals = plan_wording.proposals(plan, days[-1])
    moves = [row for row in plan.move_rows if row.date_in <= days[-1]]

    across = len(mobs) <= MOST_MOBS_ACROSS
    rows = (
        [[(m, d) for m in mobs] for d in days] if across else [[(m, d) for d in days] for m in mobs]
    )
    wraps = 1 if across else 2

    def height(mob_day: tuple[str, date]) -> float:
        if not (cell := cells.get(mob_day)):
            return 0
        remarks = wraps * bool(cell.supplement_kg) + (cell.head != mobs[cell.mob])
        return 1 + max(1.5 * len(cell.breaks), 1.5) + remarks

    grid = sum(max(map(height, row), default=0) for row in rows)
    notes = sum(0.8 + len(text) / LETTERS_PER_LINE for _, text in proposals)
    room = SHEET_LINES / (FIXED_LINES + grid + notes)
    # The paddocks' figures are for the manager, and give way first.
    with_moves = SHEET_LINES / (SHEET_LINES / room + 1.25 * len(moves) + 4)
    return template("plan.html").render(
        plan=plan,
        units=plan_wording.FeedUnits.of(plan),
        formats=formats,
        words=plan_wording,
        days=days,
        mobs=mobs,
        cells=cells,
        rows=rows if mobs else [],
        across=across,
        proposals=proposals,
        moves=moves if with_moves >= 0.9 else [],
        scale=min(max(with_moves if with_moves >= 0.9 else room, SMALLEST), LARGEST),
    )
