"""The manager's closures and pins, as results show them."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from swardcast.advice.plan_results import Decisions, Pinned, Shut
from swardcast.farm.decisions import last_day
from swardcast.farm.paddocks import PaddockBook, name_order
from swardcast.farm.records import Closure, Pin


def standing(
    closures: Iterable[Closure], pins: Iterable[Pin], book: PaddockBook, on: date
) -> Decisions:
    """Return the spans that have not ended, of the paddocks in use."""
    names = {paddock.id: paddock.name for paddock in book.on(on)}

    def kind(pin: Pin) -> Any:
        return "no_bale" if pin.kind == "bale" and not pin.value else pin.kind

    def order(span: Closure | Pin) -> Any:
        return span.date_from, name_order(names.get(span.paddock_id, ""))

    return Decisions(
        shut=[
            Shut(
                paddock=names[span.paddock_id],
                reason=span.reason,
                date_from=span.date_from,
                date_to=span.date_to,
            )
            for span in sorted(closures, key=order)
            if last_day(span) >= on and span.paddock_id in names
        ],
        pins=[
            Pinned(
                kind=kind(pin),
                mob=pin.mob or None,
                paddock=names.get(pin.paddock_id),
                value=None if pin.paddock_id else pin.value,
                date_from=pin.date_from,
                date_to=pin.date_to,
            )
            for pin in sorted(pins, key=order)
            if last_day(pin) >= on and (pin.paddock_id in names or not pin.paddock_id)
        ],
    )
