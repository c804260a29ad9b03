import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.unitguide.weights import read_percent, read_points

CLEAR = {
    "5%": 5,
    "0%": 0,
    "12.50 %": 12.5,
    "12,5\u202f%": 12.5,
    ".5%": 0.5,
    "12½%": 12.5,
    "%30": 30,
    "３０％": 30,
    "20 per cent": 20,
    "20%*": 20,
    "35% (7 @ 5% each)": 35,
    "5% each (20%)": 20,
    "10% each, 30% total": 30,
    "3 x 10% = 30%": 30,
    "45% = 15% + 15% + 15%": 45,
    "3 × 10%": 30,
    "150 points (15%)": 15,
    "40% (minimum 50% to pass)": 40,
}
UNCLEAR = [
    "",
    "TBA",
    "20",
    "Each 5%",
    "5% (each)",
    "50%/3",
    "10-20%",
    "20% or 30%",
    "up to 5%",
    "120%",
    "-5%",
]


@pytest.mark.parametrize(("text", "percent"), CLEAR.items())
def test_a_clear_weighting_gives_its_percentage(text, percent):
    assert repr(read_percent(text)) == repr(percent)


@pytest.mark.parametrize("text", UNCLEAR)
def test_an_unclear_weighting_gives_nothing(text):
    assert read_percent(text) is None


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("150 pts.", 150),
        ("1,000 points", 1000),
        ("1,025", 1025),
        ("0,250", 0.25),
        ("2,5", 2.5),
        ("3 x 50 = 150", 150),
        ("100 (10 each)", 100),
        ("10 each", None),
        ("3 hours", None),
        ("45/50", None),
        ("$20", None),
    ],
)
def test_points_are_a_number_with_at_most_a_unit(text, points):
    assert read_points(text) == points


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 10_000), st.sampled_from(".,"), st.sampled_from(["%", " %", " percent"]))
def test_any_printed_percentage_is_read_back(hundredths, point, sign):
    assert read_percent(f"{hundredths / 100:g}".replace(".", point) + sign) == hundredths / 100


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.text("0159.,%x=@()-/ ²٣", max_size=14))
def test_any_text_gives_a_percentage_in_range_or_nothing(text):
    read_points(text)
    assert 0 <= (read_percent(text) or 0) <= 100
