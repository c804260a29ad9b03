import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.fetch.cookie_file import SavedCookie, read_cookies

WORD = st.text("abcXYZ019=-_%", min_size=1)


@pytest.mark.parametrize(
    "text",
    [
        "# Netscape HTTP Cookie File\n\n.a.test\tTRUE\t/\tFALSE\t0\tid\t7\n",
        "My cookies\r\n#HttpOnly_.A.test\ttrue\t/\tfalse\t\tid\t7\r\n",
        "a.test:8080   TRUE  /  FALSE  0  id  7",
    ],
)
def test_the_ways_people_save_it_give_the_same_cookie(text):
    assert read_cookies(text) == [SavedCookie("a.test", True, "/", False, None, "id", "7")]


@pytest.mark.parametrize("text", ["", '[{"name": "secret"}]', "a.test\tTRUE\t/\tTRUE\t1E+09\tid\tsecret"])
def test_anything_else_is_refused_without_showing_it(text):
    with pytest.raises(ValueError, match=r"cookies\.txt") as error:
        read_cookies(text)
    assert "secret" not in str(error.value)


@given(WORD, WORD | st.just(""), st.integers(1, 2**40))
def test_name_and_value_come_back(name, value, expires):
    (cookie,) = read_cookies(f"a.test\tFALSE\t/\tTRUE\t{expires}\t{name}\t{value}")
    assert (cookie.name, cookie.value, cookie.expires) == (name, value, expires)
