"""The formulas of an .xlsx workbook that no program has calculated, which calamine reads as empty cells or zeros.

A spreadsheet program stores each formula's value beside it. openpyxl stores none. XlsxWriter stores 0, and marks the
workbook as one to be calculated when it is opened.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from xml.etree.ElementTree import ParseError, fromstring

_FORMULA = re.compile(
    rb'<c (?=[^<>]*?\br="([A-Z]{1,3})([0-9]{1,7})")([^<>]*+)>\s*<f\b(?:[^<>]*?/>|[^<>]*+>[^<]*+</f>)'
    rb"\s*(?:<v\b[^<>]*+>([^<]*+))?"
)


class Address(NamedTuple):
    """Lines count from 1, and columns from 0."""

    line: int
    column: int


def column_number(letters: bytes) -> int:
    """
    >>> column_number(b"A"), column_number(b"AB")
    (1, 28)
    """
    return sum((letter - ord("@")) * 26**at for at, letter in enumerate(reversed(letters)))


def uncalculated_formulas(data: bytes, xmls: Mapping[str, bytes]) -> dict[str, list[Address]]:
    """By the name of the sheet. `xmls` holds the text of each sheet, under its path in the archive."""
    with_formulas = {path: xml for path, xml in xmls.items() if b"</f>" in xml}
    if not with_formulas:
        return {}
    # calamine says what is wrong with a broken workbook.
    with suppress(KeyError, ParseError, zipfile.BadZipFile), zipfile.ZipFile(io.BytesIO(data)) as archive:
        book, links = (fromstring(archive.read(f"xl/{it}")) for it in ("workbook.xml", "_rels/workbook.xml.rels"))
        is_marked = any(it.get("fullCalcOnLoad") in ("1", "true") for it in book.iterfind("{*}calcPr"))
        paths = {link.get("Id"): posixpath.join("/xl", link.attrib["Target"]).lstrip("/") for link in links}
        return {
            sheet.attrib["name"]: _uncalculated(with_formulas[paths[link]], is_marked)
            for sheet in book.iterfind("{*}sheets/{*}sheet")
            for key, link in sheet.items()
            if key.endswith("}id") and paths[link] in with_formulas
        }
    return {}


def _uncalculated(xml: bytes, is_marked: bool) -> list[Address]:
    formulas = _FORMULA.findall(xml)
    if not (is_marked and all(value == b"0" for *_, value in formulas)):
        # A formula whose value is the empty text has the type `str`.
        formulas = [it for it in formulas if not it[3].strip() and not re.search(rb't="(?:str|inlineStr)"', it[2])]
    return [Address(int(line), column_number(letters) - 1) for letters, line, _, _ in formulas]
