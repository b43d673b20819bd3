from datetime import date

import pytest

from swardcast import InputError
from swardcast.farm.matching import PaddockMatcher
from swardcast.farm.paddocks import PaddockBook
from swardcast.farm.records import Name, Paddock, Shape

BEFORE, CHANGE = date(2025, 5, 31), date(2025, 6, 1)


def matcher(names, paddocks=(), more=()):
    dated = {paddock.id: paddock for paddock in paddocks}
    return PaddockMatcher(
        PaddockBook(
            [dated.get(name, Paddock(name)) for name in names],
            [*(Name(name, name) for name in names), *more],
            [Shape(name, None, 1.0) for name in names],
        )
    )


@pytest.mark.parametrize("typed", ["07", "7.0", "Pdk 7", "Paddock 7", "paddock no. 7", "#7"])
def test_spellings_match_and_are_reported(typed):
    farm = matcher(["7", "7a", "70", "17"])
    assert farm.find(typed, CHANGE) == "7"
    assert farm.guesses == {typed: "7"}


def test_an_exact_name_wins_and_a_loose_one_must_be_alone():
    farm = matcher(["7", "07"])
    assert (farm.find("7", CHANGE), farm.find("07", CHANGE), farm.guesses) == ("7", "07", {})
    with pytest.raises(InputError, match='"Pdk 7" could be paddock 07 or 7'):
        farm.find("Pdk 7", CHANGE)


@pytest.mark.parametrize("typed", ["7a", "7.1", "1-7", "17", "?"])
def test_other_names_are_other_paddocks(typed):
    with pytest.raises(InputError, match=r"nearest names are (.|\n)*paddocks alias FARM NAME"):
        matcher(["7", "7-1b", "Swamp"]).find(typed, CHANGE)


@pytest.mark.parametrize("typed", ["All", "whole farm", "1, 2, 3", "1 & 2", "1 to 3", "Bank and 2"])
def test_a_name_for_several_paddocks_is_not_offered_as_an_alias_of_one(typed):
    with pytest.raises(InputError, match=r"several paddocks\.\nGive each a row of its own\.$"):
        matcher(["1", "2", "3", "Bank"]).find(typed, CHANGE)


def test_the_nearest_name_comes_first():
    with pytest.raises(InputError, match="nearest names are Swamp, "):
        matcher(["7", "Hill", "Swamp"]).find("Swmap", CHANGE)


def test_a_name_that_became_a_date_matches_only_if_one_paddock_fits():
    assert matcher(["1-2", "12"]).find("2025-02-01", CHANGE) == "1-2"
    with pytest.raises(InputError, match="could be paddock 1-2 or 2-1"):
        matcher(["1-2", "2-1"]).find("2025-02-01", CHANGE)


def test_a_name_means_its_bearer_on_the_day():
    farm = matcher(["A", "B"], more=[Name("A", "C", CHANGE), Name("B", "A", CHANGE)])
    assert [farm.find("A", BEFORE), farm.find("A", CHANGE)] == ["A", "B"]
    assert [farm.find("C", BEFORE), farm.find("B", CHANGE)] == ["A", "B"]


def test_an_alias():
    farm = matcher(["7", "Hill"], more=[Name("Hill", "Paddock 7", alias=True)])
    assert farm.find("Paddock 7", CHANGE) == "Hill"


def test_a_split_paddock_takes_records_only_for_its_own_days():
    dated = [Paddock("7", None, CHANGE), *(Paddock(n, CHANGE, None, "7") for n in ("7a", "7b"))]
    farm = matcher(["7", "7a", "7b"], dated)
    assert [farm.find("7", BEFORE), farm.find("7a", CHANGE)] == ["7", "7a"]
    with pytest.raises(InputError, match=r"it ended on 2025-06-01.\nCheck the date, or use 7a, 7b"):
        farm.find("7", CHANGE)
    with pytest.raises(InputError, match=r"it starts on 2025-06-01.\nCheck the date, or use 7\."):
        farm.find("7a", BEFORE)
