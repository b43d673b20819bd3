"""`plan` and `budget`, and the commands that shut paddocks and override the plan."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from swardcast.api.farm import Farm
from swardcast.cli.shared import AsJson, FarmPath, On, note, option, print_json, show, show_outcome
from swardcast.errors import InputError
from swardcast.farm.units import KG_PER_LB

app = typer.Typer()


Head = Annotated[list[str] | None, option("MOB=NUMBER", "Try a mob's size. May be repeated.")]
Fed = Annotated[
    list[str] | None,
    option("MOB=AMOUNT", "Try a supplement, eaten per head and day: 3kg or 7lb DM."),
]
Page = Annotated[
    Path | None, option("FILE", "Also write the page for the shed wall.", "--output", "-o")
]
Paddock = Annotated[str, typer.Argument(metavar="PADDOCK")]
Start = Annotated[str | None, option("DATE", "The first day. Default: today.", "--from")]
End = Annotated[str | None, option("DATE", "The last day.", "--to")]
Made = Annotated[str | None, option("DATE", "The day it was decided. Default: today.", "--on")]
Kind = Annotated[
    str, typer.Argument(metavar="KIND", help="graze, bale, no-bale, rotation or supplement.")
]
MobName = Annotated[str | None, option("NAME", "The mob.")]
PaddockName = Annotated[str | None, option("NAME", "The paddock.")]


@app.command()
def plan(
    farm: FarmPath,
    on: On = None,
    days: Annotated[int, option("NUMBER", "How many days, from 7 to 28.")] = 7,
    head: Head = None,
    supplement: Fed = None,
    issue: Annotated[
        bool, typer.Option("--issue", help="Keep this plan as it is, and write its page.")
    ] = False,
    output: Page = None,
    as_json: AsJson = False,
) -> None:
    """Where each mob goes, what to bale and what to feed."""
    from swardcast.cli.plan_layout import plan_text, what_if_text

    opened = Farm(farm)
    tried = _tried(opened, head, supplement)
    if tried and (issue or output):
        raise InputError("A trial cannot be issued or printed. Change the mob, or pin the feed.")

    if issue:
        entry = opened.issue_plan(on, days)
        made = opened.issued_plan(entry.date, entry.number)
        try:
            _printed(opened, made, output, always=True)
        except InputError as error:
            raise InputError(
                f"The plan was issued, but its page was not written. {error}\n"
                f"For the page, run `swardcast plans {farm} {entry.date} -o PAGE.html`."
            ) from None
        show(made, plan_text, as_json)
    elif tried and not as_json:
        show(opened.what_if(on, days, **tried), what_if_text, as_json)
    else:
        show(_printed(opened, opened.plan(on, days, **tried), output), plan_text, as_json)


@app.command()
def plans(
    farm: FarmPath,
    date: Annotated[
        str | None, typer.Argument(metavar="[DATE]", help="Show the plan issued on this day.")
    ] = None,
    number: Annotated[int | None, option("NUMBER", "Which of that day's. Default: last.")] = None,
    output: Page = None,
    as_json: AsJson = False,
) -> None:
    """List the issued plans, or show one as it was."""
    from swardcast.cli.plan_layout import plan_text

    opened = Farm(farm)
    if date:
        show(_printed(opened, opened.issued_plan(date, number), output), plan_text, as_json)
    elif output or number:
        raise InputError("Say which plan, by the date on which it was issued.")
    elif as_json:
        print_json([dict(row) for row in opened.issued_plans()])
    else:
        rows = opened.issued_plans()
        lines = [f"{r.date} no. {r.number}, to {r.date_to}: {r.verdict}, {r.action}" for r in rows]
        print("\n".join(lines) or "No plan has been issued.")


@app.command()
def budget(
    farm: FarmPath,
    on: On = None,
    until: Annotated[str | None, option("DATE", "Its end. Default: the next key date.")] = None,
    periods: Annotated[Path | None, option("FILE", "A sheet of your own figures.")] = None,
    head: Head = None,
    supplement: Fed = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep it, to set later walks against.")
    ] = False,
    season: Annotated[
        str | None, option("spring|autumn", "Show that rotation planner instead.")
    ] = None,
    review: Annotated[
        bool, typer.Option("--review", help="Show each paddock's year instead.")
    ] = False,
    since: Annotated[str | None, option("DATE", "The review's start. Default: a year.")] = None,
    as_json: AsJson = False,
) -> None:
    """The feed budget against actuals, the season planners, and the year's review."""
    from swardcast.cli.plan_layout import budget_text, review_text, season_text

    opened = Farm(farm)
    tried = _tried(opened, head, supplement)
    if sum(map(bool, (season, review or since, until or periods or tried or keep))) > 1:
        raise InputError("Ask for one of a budget, --season and --review at a time.")
    if keep and tried:
        raise InputError("A trial cannot be kept. Give its intake and supplement with --periods.")
    if season:
        show(opened.rotation_planner(season.lower(), on), season_text, as_json)
    elif review or since:
        show(opened.review(on, since), review_text, as_json)
    else:
        if keep:
            opened.keep_budget(on, until, periods)
        show(opened.budget(on, until, periods=periods, **tried), budget_text, as_json)


@app.command()
def shut(
    farm: FarmPath,
    paddock: Paddock,
    reason: Annotated[
        str, typer.Argument(metavar="REASON", help="silage, crop, resowing, wet or withholding.")
    ],
    start: Start = None,
    end: End = None,
    on: Made = None,
    as_json: AsJson = False,
) -> None:
    """Keep stock out of a paddock: until --to, or until it is reopened."""
    show_outcome(Farm(farm).shut(paddock, reason, start, end, on), as_json)


@app.command()
def reopen(
    farm: FarmPath,
    paddock: Paddock,
    start: Start = None,
    reason: Annotated[
        str | None, option("REASON", "End only this closure. Needed for withholding.", "--reason")
    ] = None,
    on: Made = None,
    as_json: AsJson = False,
) -> None:
    """Let stock back into a shut paddock."""
    show_outcome(Farm(farm).reopen(paddock, start, reason, on), as_json)


@app.command()
def pin(
    farm: FarmPath,
    kind: Kind,
    mob: MobName = None,
    paddock: PaddockName = None,
    value: Annotated[
        str | None, option("NUMBER", "Days, or supplement per head: 3kg or 7lb DM.")
    ] = None,
    start: Start = None,
    end: End = None,
    on: Made = None,
    as_json: AsJson = False,
) -> None:
    """Override the plan. It follows a pin until the pin ends or is cleared."""
    opened, is_feed = Farm(farm), kind.strip().casefold() == "supplement"
    amount = value and (_feed_kg(opened, value) if is_feed else _number(value))
    what = {"mob": mob, "paddock": paddock, "value": amount, "start": start, "end": end, "on": on}
    show_outcome(opened.pin(kind, **what), as_json)


@app.command()
def unpin(
    farm: FarmPath,
    kind: Kind,
    mob: MobName = None,
    paddock: PaddockName = None,
    start: Start = None,
    end: End = None,
    on: Made = None,
    as_json: AsJson = False,
) -> None:
    """Clear the pins of a kind: all of them, or those of a mob or a paddock."""
    outcome = Farm(farm).unpin(kind, mob=mob, paddock=paddock, start=start, end=end, on=on)
    show_outcome(outcome, as_json)


@app.command()
def pins(farm: FarmPath, on: On = None, as_json: AsJson = False) -> None:
    """List the pins and the shut paddocks."""
    from swardcast.report import plan_wording as words

    opened = Farm(farm)
    day, settings = opened.folder.day(on), opened.folder.settings
    found = opened.decisions(day)
    units = words.FeedUnits(settings.cover.basis, settings.units == "imperial")
    lines = [f"Shut: {words.closure(row, day)}" for row in found.shut]
    lines += [f"Pinned: {words.pinned(row, units, day)}" for row in found.pins]
    print(found.model_dump_json() if as_json else "\n".join(lines) or "Nothing is shut or pinned.")


def _printed(farm: Farm, made: Any, output: Path | None, *, always: bool = False) -> Any:
    if output or always:
        note(f"The page for the shed wall is {farm.plan_page(made, output)}")
    return made


def _tried(farm: Farm, head: list[str] | None, supplement: list[str] | None) -> dict[str, Any]:
    def by_mob(pairs: list[str] | None, read: Callable[[str], float]) -> dict[str, float]:
        split = (pair.rpartition("=") for pair in pairs or ())
        return {mob: read(amount) for mob, _, amount in split}

    tried = {
        "head": by_mob(head, _number),
        "supplement": by_mob(supplement, partial(_feed_kg, farm)),
    }
    return {name: amounts for name, amounts in tried.items() if amounts}


def _feed_kg(farm: Farm, text: str) -> float:
    typed = text.strip().casefold()
    number = _number(typed.removesuffix("lb").removesuffix("kg"))
    if number and farm.folder.settings.units == "imperial" and not typed.endswith(("lb", "kg")):
        raise InputError(f"{typed} could be pounds or kilograms. Write {typed}lb or {typed}kg.")
    return number * KG_PER_LB if typed.endswith("lb") else number


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{text!r} is not a number. Write it like 3.5.") from None
