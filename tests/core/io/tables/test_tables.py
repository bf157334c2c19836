import csv
import io
from dataclasses import replace
from functools import partial

import polars as pl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from pathlens.core import limits
from pathlens.core.errors import AmbiguousInputError, InputError, LimitError
from pathlens.core.io.sources import SourceFile, list_sources
from pathlens.core.io.tables.columns import find_columns, numbers, require, text
from pathlens.core.io.tables.spreadsheets import write_csv
from pathlens.core.io.tables.table import open_table

PLAIN = "id,x,y\n007,1.5,2\nNA,3.5,4\n"
ROWS = [("007", "1.5", "2"), ("NA", "3.5", "4")]
NAMES = ["id", "x", "y"]


def table_of(content, known=NAMES):
    content = content if isinstance(content, bytes) else content.encode()
    return open_table(SourceFile("t.csv", len(content), lambda: io.BytesIO(content)), known)


@pytest.mark.parametrize("known", [NAMES, []])
@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.strip(),
        "\ufeff" + PLAIN,
        *(PLAIN.replace(",", mark) for mark in (";", "\t", "|", " ", "   ", ", ")),
        *(PLAIN.replace("\n", end) for end in ("\r\n", "\r", "\n\n", "\n  \n", ",\n", "\n,,\n")),
        "Trips of March\n\n" + PLAIN,
        "Exported:,2024-03-14\nBy:,fleet office\n\n" + PLAIN,
        "sep=;\n" + PLAIN.replace(",", ";"),
        '"id","x","y"\n"007","1.5","2"\n"NA","3.5","4"\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content, known):
    table = table_of(content, known)
    assert (table.columns, table.read().rows()) == (("id", "x", "y"), ROWS)


@pytest.mark.parametrize(
    ("content", "first"),
    [
        ("1,2008-02-02 15:36:08,116.5,39.9\n", ("1", "2008-02-02 15:36:08", "116.5", "39.9")),
        ("446318,6 4636025,8 13,0\n446297,1 4636013,0 17,0\n", ("446318,6", "4636025,8", "13,0")),
        ("a\t1,2,3\nb\t4,5,6\n", ("a", "1,2,3")),
        ("a\t\nb\t4,5,6\nc\t4\n", ("a", None)),
        ("x^,1,2\n", ("x^", "1", "2")),  # begins as a zlib stream does
    ],
)
def test_no_header_loses_no_row(content, first):
    table = table_of(content)
    assert not table.has_header
    assert table.read().row(0) == first


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ((PLAIN + "é,1,2\n").encode("cp1252"), "not UTF-8"),
        ((PLAIN + "a,1,2\n" * 20_000 + "é,1,2\n").encode("cp1252"), "not UTF-8"),
        (PLAIN.encode("utf-16-le"), "not UTF-8"),
        (PLAIN + "a,1,5,2,5\n", "more cells"),
        (PLAIN + 'a,"1,2\nb,3,4\n', "quote"),
        ("\n\n", "empty"),
    ],
    ids=["cp1252", "cp1252 far down", "utf-16", "ragged", "open quote", "blank"],
)
def test_what_cannot_be_read_names_the_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        table_of(content).read()


def test_an_endless_row_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ROW_BYTES", replace(limits.ROW_BYTES, most=1000))
    with pytest.raises(LimitError, match="bytes in a row"):
        table_of("1" * 2000)


@pytest.mark.parametrize("cell", ["1" * 1000, '"' + "1\n" * 499 + '"'], ids=["plain", "quoted"])
def test_a_row_just_past_the_limit_is_refused(monkeypatch, cell):
    table = table_of("id,x\n" + "1,2\n" * 20 + f"1,{cell}\n1,2\n")
    monkeypatch.setattr(limits, "ROW_BYTES", replace(limits.ROW_BYTES, most=1002))
    assert len(pl.concat(table.load(90))) == 22
    monkeypatch.setattr(limits, "ROW_BYTES", replace(limits.ROW_BYTES, most=1001))
    with pytest.raises(LimitError, match="bytes in a row"):
        list(table.load(90))


@pytest.mark.parametrize(("sheets", "last_row"), [(1, 999_999), (3, 9_999)])
def test_a_workbook_of_mostly_empty_cells_is_refused(tmp_path, sheets, last_row):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        for _ in range(sheets):
            sheet = book.add_worksheet()
            sheet.write(0, 0, 1)
            sheet.write(last_row, 48, 1)
    with pytest.raises(LimitError, match="for each one with a value"):
        open_table(list_sources(tmp_path / "t.xlsx")[0])


def test_a_far_cell_with_only_a_format_does_no_harm(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["id", "a"])
        sheet.write_blank(999_999, 999, None, book.add_format({"bold": True}))
    assert open_table(list_sources(tmp_path / "t.xlsx")[0], ["id"]).read().rows() == [("a",)]


def test_a_wide_header_over_endless_short_rows_is_refused():
    with pytest.raises(LimitError, match="cells"):
        table_of("id,x" + ",a" * 1000 + "\n1" * 100_000).read()


CELLS = st.text("ab 0,;\t\"'=-\né中", min_size=1, max_size=6).filter(str.strip)
TABLES = st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=8)


@given(TABLES, st.sampled_from(",;\t"), st.integers(16, 60))
def test_blocks_never_part_a_quoted_cell(rows, separator, block_bytes):
    rows = [tuple(cell.replace("'", "a") for cell in row) for row in rows]
    csv.writer(content := io.StringIO(), delimiter=separator).writerows([NAMES, *rows])
    assert pl.concat(table_of(content.getvalue()).load(block_bytes)).rows() == rows


@given(TABLES, st.sampled_from(",;\t"), st.integers(16, 60))
def test_a_quote_inside_a_plain_cell_is_text(rows, separator, block_bytes):
    def typed(cell):
        is_plain = cell[0] != '"' and not {separator, "\n"} & set(cell)
        return cell if is_plain else '"' + cell.replace('"', '""') + '"'

    rows = [tuple(cell.replace("'", "a") for cell in row) for row in rows]
    content = "".join(separator.join(map(typed, row)) + "\r\n" for row in [NAMES, *rows])
    assert pl.concat(table_of(content).load(block_bytes)).rows() == rows


@pytest.mark.parametrize("separator", [",", ", ", " ", "   "])
def test_two_stray_quotes_do_not_join_their_rows(separator):
    content = 'id|x|y\n5"|1|"a, b"\n6"x|2|7"'.replace("|", separator)
    assert table_of(content).read().rows() == [('5"', "1", "a, b"), ('6"x', "2", '7"')]


def test_a_damaged_parquet_file_gets_a_message_and_no_other_output(capfd):
    pl.DataFrame(ROWS * 9, NAMES, orient="row").write_parquet(whole := io.BytesIO())
    refused = 0
    for place in range(len(whole.getvalue())):
        content = bytearray(whole.getvalue())
        content[place] ^= 0x1F
        try:
            open_table(SourceFile("t.parquet", len(content), partial(io.BytesIO, content))).read()
        except InputError:
            refused += 1
    assert refused and capfd.readouterr().err == ""


@given(TABLES)
def test_what_pathlens_wrote_reads_back_unchanged(tmp_path_factory, rows):
    written = pl.DataFrame(rows, ["id", "x", "=y"], orient="row")
    write_csv(written, path := tmp_path_factory.getbasetemp() / "written.csv")
    assert open_table(list_sources(path)[0], NAMES).read().equals(written)


def test_a_preview_reads_only_the_first_rows():
    table = table_of(PLAIN + "a,1,2\n" * 50_000 + "too,many,cells,here\n")
    assert table.read(max_rows=2).rows() == ROWS


def test_a_workbook_joins_the_sheets_with_the_header(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_row(0, 0, ["Notes on this export"])
        for row in (["007", 1.5, 2], ["NA", 3.5, 4]):
            sheet = book.add_worksheet()
            sheet.write(0, 1, "Trips")
            sheet.write_row(2, 1, NAMES)
            sheet.write_row(3, 1, row)
    assert open_table(list_sources(tmp_path / "t.xlsx")[0], NAMES).read().rows() == ROWS


def test_a_stray_cell_far_away_is_refused(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, 1)
        sheet.write(60_000, 1_000, 1)
    with pytest.raises(LimitError, match="cells in a sheet"):
        open_table(list_sources(tmp_path / "t.xlsx")[0])


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", " 2 ", "−3", "１e2"], [1.5, 2, -3, 100]),  # noqa: RUF001
        (["nan", "inf", "n/a", None], [None] * 4),
        (["1,5", "1,250", "1.234,5", "1 234 567,5"], [1.5, 1.25, 1234.5, 1234567.5]),
        (["1,234.5", "1,250"], [1234.5, 1250]),
    ],
)
def test_numbers_as_people_type_them(cells, expected):
    assert numbers(pl.Series(cells)).to_list() == expected


def test_a_comma_that_may_be_either_is_asked_about_unless_values_are_small():
    assert numbers(pl.Series(["41,150"]), small=True).to_list() == [41.15]
    with pytest.raises(AmbiguousInputError, match="decimals or thousands"):
        numbers(pl.Series(["41,150"]))


def test_ids_that_pandas_made_floats_stay_whole():
    assert text(pl.Series([20000589.0, float("nan"), 1.5])).to_list() == ["20000589", None, "1.5"]


def test_columns_are_found_in_any_spelling_and_the_user_overrules():
    roles = {"id": ("trip_id", "id"), "x": ("lon",), "y": ("lat",)}
    table = table_of("ID,Trip ID,LON (deg),north\n1,2,3,4\n")
    assert find_columns(table, roles, {}) == {"id": "Trip ID", "x": "LON (deg)"}
    assert find_columns(table, roles, {"id": "id", "x": "", "y": "4"}) == {"id": "ID", "y": "north"}
    with pytest.raises(InputError, match="--column y=NAME"):
        require(table, find_columns(table, roles, {}), ["x", "y"])
    with pytest.raises(InputError, match='no column "south"'):
        find_columns(table, roles, {"y": "south"})
