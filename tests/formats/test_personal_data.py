"""Columns that identify people are left out even where their values recur, and columns that resemble them stay."""

import polars as pl
import pytest

import conceptlearn as cl

PEOPLE = "Jill Rossi; Gus Okafor; Ben van der Berg; Mary-Ann O'Neil; José Núñez; Anna K. Novak"
PERSONAL = [
    ("notes", PEOPLE),
    ("Assigned To", PEOPLE),
    ("Name (Last, First)", "Rossi, Jill; Okafor, Gus; Novak, Anna"),
    ("who", "Braund, Mr. Owen; Cumings, Mrs. Florence; Heikkinen, Miss. Laina"),
    ("CustName", "Thandiwe; Xiadani; Oluwaseun"),
    ("Sales Rep", "JOHN SMITH; THANDIWE DLAMINI"),
    ("tel_home", "555-1200; 555-1207"),
    ("reach", "020 7946 0958; 0171 5551644; 06 12 34 56 78"),
    ("Driver's License", "D1234500; D1234577"),
    ("Card", "3782 822463 10005; 3714 496353 98431"),
    ("paid with", "4111111111111111; 5555555555554444; 4012888888881881; 378282246310005; 6011111111111117"),
    ("ship to", "15 Elm Street; 221b Baker St, London; Hauptstraße 5"),
    ("DOB", "1950-01-02; 1962-03-13"),
    ("date_of_birth", "1950-01-02; 1962-03-13"),
]
FEATURES = [
    ("city", "New York; San Jose; Los Angeles; George Town; St. Paul; Ann Arbor; Fort Worth"),
    ("segment", "Home Office; Small Business; Large Enterprise"),
    ("Product Name", "Blue Widget; Red Widget; Office Chair"),
    ("brand", "Hugo Boss; Tom Ford; Marc Jacobs; Michael Kors"),
    ("agent", "Travel Agency; Online Portal; Walk In"),
    ("referred by", "Search Engine; Social Media; Word Of Mouth"),
    ("card", "Visa; Master Card; Amex"),
    ("licence", "MIT; GPL-3.0; Apache-2.0"),
    ("range", "500-1000; 100-5000"),
    ("road", "2 lane highway; 4 lane highway"),
    ("birth weight", "3100; 2900"),
    ("birth year", "1950; 1962"),
    ("opened", "1950-01-02; 1962-03-13"),
    ("mobile revenue", "1200000; 3400000"),
    ("bytes", "; ".join(str(4 * 10**14 + 7 * n) for n in range(9))),
]


def left_out(name, cells):
    cells = cells.split("; ") * 10
    frame = pl.DataFrame({name: cells, "size": [0.5, 1.5] * (len(cells) // 2), "ok": ["yes", "no"] * (len(cells) // 2)})
    return cl.read(frame).examples.left_out


@pytest.mark.parametrize(("name", "cells"), PERSONAL)
def test_personal_columns_are_left_out(name, cells):
    assert "identify people" in left_out(name, cells)[name]


@pytest.mark.parametrize(("name", "cells"), FEATURES)
def test_features_stay(name, cells):
    assert not left_out(name, cells)
