import re
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler_project.mirror.file_names import file_path, folded


def namer():
    owners = {}
    return lambda url, media_type="text/html": file_path(
        url, media_type, lambda name, owner: owners.setdefault(name, owner) == owner
    )


@pytest.mark.parametrize(
    ("path", "media_type", "name"),
    [
        ("/", "text/html", "index.html"),
        ("/docs", "text/html", "docs.html"),
        ("/a/b.HTM", "text/html", "a/b.HTM"),
        ("/view.php?id=1&b=a/c", "text/html", "view.php@id=1&b=a_c.html"),
        ("/theme.css?v=2", "text/css", "theme@v=2.css"),
        ("/css?family=A", "text/css", "css@family=A.css"),
        ("/photo", "image/png", "photo.png"),
        ("/tool.py", "text/plain", "tool.py"),
        ("/caf%C3%A9%20noir", "text/html", "café noir.html"),
        ("/..%2F..%2Fx/%2E%2E/y", "", ".._.._x/._/y"),
        ("/nul/COM1.txt", "text/plain", "_nul/_COM1.txt"),
        ("/a//b%00%3A", "", "a/_/b__"),
    ],
)
def test_a_name_reads_like_its_url(path, media_type, name):
    assert namer()("http://a.test:81" + path, media_type) == "a.test+81/" + name


def test_the_first_url_keeps_the_plain_name():
    name = namer()
    assert name("http://a.test/Page") == "a.test/Page.html"
    assert re.fullmatch(r"a.test/page~\w{8}.html", name("http://a.test/page"))


SEGMENTS = st.lists(
    st.sampled_from(
        ["a", "A", ".", "%2E%2E", "%2F", "%5C", "%20", "%C3%A9", "e%CC%81", "%FF", "con", ".html", "x" * 90]
    ),
    max_size=3,
).map("".join)
URLS = st.builds(
    lambda segments, query: "http://a.test/" + "/".join(segments) + query,
    st.lists(SEGMENTS, max_size=8),
    st.just("") | SEGMENTS.map("?{}".format),
)


@given(st.dictionaries(URLS, st.sampled_from(["text/html", ""]), max_size=20))
def test_names_are_safe_distinct_and_stable(files):
    name = namer()
    paths = [name(url, media_type) for url, media_type in files.items()]
    assert paths == [name(url, media_type) for url, media_type in files.items()]
    names = set(map(folded, paths))
    assert len(names) == len(files)
    assert not any(other.startswith(path + "/") for path in names for other in names)
    for path in paths:
        assert len(path.encode()) <= 210
        for part in path.split("/"):
            assert re.fullmatch(r'[^<>:"\\|?*\0-\x1f]*[^. ]', part)
            assert not PureWindowsPath(part).is_reserved()
