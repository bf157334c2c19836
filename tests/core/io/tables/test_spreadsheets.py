import csv
import gzip
from datetime import timedelta

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core.io.tables.spreadsheets import unescape_table, write_csv

awkward = st.text("'=+-@ \t\r\n,\"1.aé", min_size=1, max_size=6)


def cells(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "value", ["007", "NA", "-8.61", "-1e-05", "+351", "-12 -13#0 4", "-", "'t Zand", "a=b", "東京"]
)
def test_ordinary_values_are_written_as_they_are(tmp_path, value):
    write_csv(pl.DataFrame({"id": [value]}), tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [["id"], [value]]


@pytest.mark.parametrize("value", ["=1+1", "+A1", "-2+3", "@SUM(1)", " =A1", "\t1", "-1 =A1"])
def test_formulas_stay_text_in_cells_and_headers(tmp_path, value):
    table = pl.DataFrame({value: [value], "kind": pl.Series([value], dtype=pl.Categorical)})
    write_csv(table, tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv") == [[f"'{value}", "kind"], [f"'{value}"] * 2]


@given(st.lists(awkward, min_size=1, max_size=5), awkward)
def test_any_text_comes_back_unchanged(tmp_path_factory, values, name):
    path = tmp_path_factory.mktemp("csv") / "out.csv"
    table = pl.DataFrame({name: values, "^other.*$": values})
    write_csv(table, path)
    header, *rows = cells(path)
    assert unescape_table(pl.DataFrame(rows, header, orient="row")).equals(table)


def test_batches_make_one_compressed_table(tmp_path):
    write_csv((pl.DataFrame({"n": [n]}) for n in (1, -2)), tmp_path / "out.csv.gz")
    assert gzip.decompress((tmp_path / "out.csv.gz").read_bytes()) == b"n\n1\n-2\n"


def test_columns_that_csv_has_no_type_for_become_text(tmp_path):
    table = pl.DataFrame(
        {"stops": [[1, 2], None], "raw": [b"\x01", None], "wait": [timedelta(seconds=5), None]}
    )
    write_csv(table, tmp_path / "out.csv")
    assert cells(tmp_path / "out.csv")[1:] == [["[1,2]", "01", "PT5S"], ["", "", ""]]
