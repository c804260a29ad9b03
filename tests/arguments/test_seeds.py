import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler_project.arguments.seeds import read_seeds, seed_url

A, B = "https://a.test/", "https://b.test/"
quick = settings(derandomize=True, max_examples=100, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "url"),
    [
        (" a.test ", A),
        ("HTTPS://A.test:443/x/..#top", A),
        ("a.test:8443/x?q", "https://a.test:8443/x?q"),
        ("a.test/?next=http://b.test", f"{A}?next=http://b.test"),
        ("localhost:8000", "https://localhost:8000/"),
        ("127.0.0.1", "https://127.0.0.1/"),
        ("[::1]:8000", "https://[::1]:8000/"),
        ("http://intranet", "http://intranet/"),
        ("bücher.test/a b", "https://xn--bcher-kva.test/a%20b"),
        ("me:secret@a.test", "https://me:secret@a.test/"),
    ],
)
def test_a_seed_is_normalised(text, url):
    assert seed_url(text) == url


@pytest.mark.parametrize(
    "text",
    [
        *("", "word", "3.5", "me@a.test", "./page.html", "http://", "a.test:99999", "https://a.test,b.test"),
        *("ftp://a.test", "file:///page.html", "javascript:void(0)", "mailto:me@a.test", f"{A} {B}"),
        *("ftp://me:secret@a.test", "http://me:secret/#@@a b", "me:secret@", "http://me:a secret@["),
    ],
)
def test_anything_else_is_refused_without_its_password(text):
    with pytest.raises(ValueError) as error:
        seed_url(text)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{A}\r\n\r\n# note\r\n{B}  # note\r\n",
        "a.test\rb.test\rA.test/#top",
        f"url\n{A}\n{B}",
        f"My sites, in order\n{A}\n{B}",
        f"{A} \t{B}",
        f"{A},{B}",
        "a.test, b.test",
        "a.test;b.test",
        f'"URL"\n"{A}"\n"{B}"',
        f"{A};;\n{B};;\n;;",
        f"name,url\nNode.js,{A}\nVue.js,{B}",
        f"url,referrer\n{A},https://c.test/\n{B},",
        "Sites\nrank;site;score\n1;a.test;3,5\n2;b.test;4,5",
        f"{A}\tThe first\n{B}\tThe second",
        "1,a.test\n2,b.test",
        f'url,note\n{A},"two\nlines, quoted"\n{B},plain',
    ],
)
def test_a_file_is_read_as_it_was_saved(text):
    assert read_seeds(text) == [A, B]


@pytest.mark.parametrize("heading", ["", "url\n"])
def test_commas_and_semicolons_inside_urls_are_kept(heading):
    urls = [f"{A}@1,2;x", f"{B}?ids=3,4;y"]
    assert read_seeds(heading + "\n".join(urls)) == urls


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{A}\n\n# note\nno url", "line 4 .*'no url'"),
        (f"htp://a.test\n{B}", "line 1 .*htp://a.test"),
        (f"a.test oops\n{B}", "line 1 .*oops"),
        ("nothing", "line 1 .*nothing"),
        (f"name,url\nA,{A}\nB,none", "line 3 .*B,none"),
        (f"{A}\nftp://me:secret@b.test", r"line 2 .*me:\*\*\*@b.test"),
    ],
)
def test_a_line_that_is_no_url_is_named(text, message):
    with pytest.raises(ValueError, match=message):
        read_seeds(text)


@quick
@given(
    st.lists(st.tuples(st.text('ab ,;"', max_size=6), st.text("ab/,;", max_size=6)), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_a_csv_export_gives_its_url_column(rows, delimiter):
    file = io.StringIO()
    table = [("name", "url"), *((name, A + path) for name, path in rows)]
    csv.writer(file, delimiter=delimiter).writerows(table)
    assert read_seeds(file.getvalue()) == list(dict.fromkeys(url for _, url in table[1:]))


@quick
@given(st.lists(st.sampled_from([A, "b.test", *"x\n\r\t ,;\"'#:@\0\xa0"])).map("".join))
def test_any_text_gives_normal_seeds_or_names_a_line(text):
    try:
        seeds = read_seeds(text)
    except ValueError as error:
        assert str(error).startswith("line ")
    else:
        assert seeds == [seed_url(seed) for seed in seeds]


@pytest.mark.parametrize("above", ["sep=,\n", "Our sites,\nExported today\n\n", "Site,Site\n"])
def test_rows_above_a_tables_header_are_passed_over(above):
    text = f"{above}name,url\nA,https://a.test/\nB,b.test\n"
    assert read_seeds(text) == ["https://a.test/", "https://b.test/"]
