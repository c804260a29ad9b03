import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.content.words import tidy, uses, words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't DON’T 'quoted' dogs'", "don't don't quoted dogs"),
        ("well-known max_depth COMP1000 __init__", "well known max_depth comp1000 init"),
        ("Cafe\u0301 CAFÉ Straße hy\xadphen", "café café strasse hyphen"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("می\u200cروم", "می\u200cروم"),
        ("東京のタワーPython", "東 京 の タワー python"),
        ("한국어 단어", "한국어 단어"),
        ("❤\ufe0f — …", ""),
    ],
)
def test_text_is_divided_into_folded_words(text, expected):
    assert words(text) == expected.split()


@given(st.text("aZ9'_- \n"))
def test_ascii_text_has_the_same_words_beside_other_text(text):
    assert words(text + " é") == [*words(text), "é"]


@pytest.mark.parametrize(
    ("phrase", "text", "expected"),
    [
        ("cat", "Cat, concatenate\ncat's CAT", ["Cat", "CAT"]),
        ("STRASSE", "ß Straße", ["Straße"]),
        ("cafe\u0301", "un café", ["café"]),
        ("fairy wren", "A Fairy-wren, a fairy", ["Fairy-wren"]),
        ("東京", "私は東京に", ["東京"]),
        ("ไทย", "ภาษาไทยง่าย", ["ไทย"]),
    ],
)
def test_uses_are_whole_words_unless_the_script_has_no_spaces(phrase, text, expected):
    assert [text[start:end] for start, end in uses(phrase, tidy(text))] == expected


@given(st.text("aAb'_- ", max_size=20), st.sampled_from(["a", "a a", "a'b", "b a"]))
def test_ascii_text_has_the_same_uses_beside_other_text(text, phrase):
    assert list(uses(phrase, text)) == list(uses(phrase, text + " é"))
