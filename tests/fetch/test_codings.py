import gzip
import zlib

import brotli
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scrapy.exceptions import DecompressionError

from crawler_project.content.snapshot import pack
from crawler_project.fetch.codings import OverLimit, codings_of, decode

PACKERS = [
    (b"gzip", gzip.compress),
    (b"deflate", zlib.compress),
    (b"deflate", lambda body: zlib.compress(body, wbits=-15)),
    (b"br", lambda body: brotli.compress(body, quality=1)),
    (b"zstd", pack),
]


@given(st.sampled_from(PACKERS), st.binary(min_size=2), st.sampled_from([1, 30_000]), st.data())
def test_a_body_comes_whole_and_within_the_limit_or_not_at_all(packer, piece, times, data):
    (coding, compress), body = packer, piece * times
    packed = compress(body)
    assert decode(packed, [coding], len(body)) == body
    with pytest.raises(OverLimit):
        decode(packed, [coding], len(body) - 1)
    with pytest.raises(DecompressionError):
        decode(packed[: data.draw(st.integers(1, len(packed) - 1))], [coding], len(body))


@pytest.mark.parametrize(("coding", "compress"), [PACKERS[0], PACKERS[-1]])
def test_members_are_joined_and_what_follows_them_is_passed_over(coding, compress):
    assert decode(compress(b"a") + compress(b"b") + b"\n<!-- cached -->", [coding], 9) == b"ab"


def test_codings_are_undone_last_first_and_other_names_are_passed_over():
    assert codings_of([b"UTF-8, GZIP", b"identity", b"br"]) == [b"br", b"gzip"]
