"""Taking wrong records out of a farm."""

from typing import Any

from swardcast.api.kinds import RECORDS, subject
from swardcast.api.record_fields import figures
from swardcast.errors import InputError
from swardcast.farm.days import Day, as_day
from swardcast.farm.folder import FarmFolder
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook
from swardcast.tables.cells import as_text


def remove(
    folder: FarmFolder,
    kind: str,
    *,
    date: Day,
    to: Day | None = None,
    paddock: str | None = None,
    mob: str | None = None,
    product: str | None = None,
) -> list[str]:
    """Remove the records of a day, or of `date` to `to`, and return a line for each.

    `paddock`, `mob` and a fertiliser's `product` narrow the choice. A grazing goes by its date in.
    `undo` brings them back.
    """
    if kind not in RECORDS:
        raise InputError(f"{kind!r} cannot be removed here. Choose from {', '.join(RECORDS)}.")
    first, last = as_day(date), as_day(to or date)
    if last < first:
        raise InputError(f"The last day, {last}, is before the first, {first}. Change them round.")
    fields = RECORDS[kind]._fields
    names = {"mob": mob, "product": product}
    for field, value in ({"paddock_id": paddock} | names).items():
        if value is not None and field not in fields:
            option = field.removesuffix("_id")
            raise InputError(f"--{option} does not apply to {kind}. Leave it out.")
    when = f"on {first}" if first == last else f"from {first} to {last}"
    with folder.store.change(f"removal of {kind} {when}") as change:
        matcher = PaddockMatcher(PaddockBook.read(change))
        rows: list[Any] = change.read(RECORDS[kind], since=first, until=last)
        if paddock is not None:
            wanted = matcher.find(paddock, first)
            rows = [row for row in rows if row.paddock_id == wanted]
        for field, name in names.items():
            if name is not None:
                rows = [r for r in rows if getattr(r, field).casefold() == as_text(name).casefold()]
        if not rows:
            raise InputError(
                f"The farm has no such {kind} {when}. `swardcast export` lists what it has."
            )
        change.remove(rows)
    return [
        f"{subject(row, matcher.book)}: {figures(row, matcher.book, folder.settings)}"
        for row in rows
    ]
