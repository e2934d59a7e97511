"""Bytes to text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conceptlearn.core.errors import InputError
from conceptlearn.language import parse, source_from_bytes, source_from_path
from tests.language.strategies import tries


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["", "é", "p(é)", "Zoë: woman", 'a [x = "€5 ½"]', "p(a)\n" * 999 + "q(Å)"])
def test_encodings(text, encoding):
    assert source_from_bytes("f", text.encode(encoding)).text == text


@tries(100)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_valid_utf_8_is_never_misread(text):
    assert source_from_bytes("f", text.encode()).text == text


def test_files_that_were_joined():
    assert source_from_bytes("f", "p(a)\n".encode("utf-8-sig") * 2).text == "p(a)\np(a)\n"


def test_a_named_encoding():
    assert source_from_bytes("f", "p(ж)".encode("koi8-r"), "koi8-r").text == "p(ж)"
    assert source_from_bytes("f", "p(ж)".encode("utf-16-le"), "utf-16").text == "p(ж)"
    with pytest.raises(InputError, match="unknown encoding"):
        source_from_bytes("f", b"p", "klingon")
    with pytest.raises(InputError, match="byte 2"):
        source_from_bytes("f", b"p\xff", "utf-8")


@pytest.mark.parametrize("data", [bytes(range(256)), b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"])
def test_binary_junk(data):
    with pytest.raises(InputError, match="not text"):
        source_from_bytes("f", data)


def test_paths(tmp_path):
    (tmp_path / "arch.concept").write_bytes(b"p(a)")
    assert source_from_path(tmp_path / "arch.concept").text == "p(a)"
    with pytest.raises(InputError, match=r"no such file; did you mean 'arch\.concept'"):
        source_from_path(tmp_path / "arc.concept")
    with pytest.raises(InputError, match="no such file"):
        source_from_path(tmp_path / "nowhere" / "arch.concept")
    with pytest.raises(InputError, match="folder"):
        source_from_path(tmp_path)


def test_line_ends():
    assert parse("\ufeffkind a: b\r\n\tp(x)\rq(y)") == parse("kind a: b\np(x)\nq(y)\n")
