from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rxvigil import RxvigilError
from rxvigil.dates import AmbiguousDateError, parse_date, settle_order

SPELLINGS = [
    *("2024-03-25", " 2024/3/25 ", "2024.03.25", "25/03/2024", "3/25/2024", "25.03.2024", "3/25/24", "20240325"),
    *("25 March 2024", "Mar. 25, 2024", "Monday, March 25th, 2024", "25-MAR-24", "25MAR2024", "2024-Mar-25"),
    *("2024-03-25 00:00:00", "2024-03-25T00:00:00.000Z", "3/25/2024 12:00 AM", "25MAR2024:00:00:00"),
    *("25/03/2567", "2567-03-25", "25 มี.ค. 67", "วันที่ ๒๕ มีนาคม พ.ศ. ๒๕๖๗", "25670325"),
    *(20240325, date(2024, 3, 25), datetime(2024, 3, 25)),
]


@pytest.mark.parametrize("value", SPELLINGS)
def test_spellings_of_one_day(value):
    assert parse_date(value, "here") == date(2024, 3, 25)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("3/25/2024 2:05 pm", "2024-03-25T14:05:00"),
        ("2024-03-25T14:05:09+07:00", "2024-03-25T14:05:09+07:00"),
        ("202403251405", "2024-03-25T14:05:00"),
        ("29/02/2567", "2024-02-29"),
        ("01/02/2567", "2024-02-01"),
        ("04/04/2024", "2024-04-04"),
        ("2180-05-06", "2180-05-06"),
    ],
)
def test_times_eras_and_shifted_years(value, expected):
    assert parse_date(value, "here").isoformat() == expected


@pytest.mark.parametrize("value", ["01/02/2024", "1.2.2024", "25/03/24"])
def test_an_ambiguous_date_names_the_option(value):
    with pytest.raises(AmbiguousDateError, match=r"here: .*--date-order"):
        parse_date(value, "here")


@pytest.mark.parametrize("value", ["45376", "March 2024", "31/02/2024", "25/03/67", "2024-03-25 25:00", "a b c"])
def test_what_is_no_date(value):
    with pytest.raises(RxvigilError, match="here: the date is not"):
        parse_date(value, "here")


def test_a_column_settles_its_order_unless_it_contradicts_itself():
    assert settle_order(["01/02/2024", None, "soon", "2024-05-06", "13/02/2024"]) == "dmy"
    assert settle_order(["01/02/24", "02/13/24"]) == "mdy"
    assert settle_order(["01/02/2024", "13/02/2024", "02/13/2024"]) is None
    assert settle_order(["01/02/2024"]) is None


@given(st.dates(date(1980, 1, 1), date(2039, 12, 31)), st.sampled_from(["dmy", "mdy", "ymd"]), st.sampled_from("yY"))
def test_a_date_is_read_back_in_its_order_and_never_wrongly_without(day, order, year):
    text = day.strftime("/".join(f"%{field}" for field in order.replace("y", year)))
    assert parse_date(text, "here", order) == day
    try:
        unaided = parse_date(text, "here")
    except AmbiguousDateError:
        unaided = None
    assert unaided in (day, None)
