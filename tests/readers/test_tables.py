import csv
import datetime
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rhetograph.readers.tables.columns import find_column, text_column
from rhetograph.readers.tables.reading import Table
from rhetograph.schemas import InputError

HEADER = ["id", "text", "topic"]
BODY = [
    ["007", "Everyone buys it, so it works.", "ads"],
    ["008", 'She said "no"; café\nsecond line', ""],
    ["009", "NA", "It’s"],
]
ROWS = [dict(zip(HEADER, row, strict=True)) for row in BODY]


def grid(rows, separator=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=end).writerows(rows)
    return text.getvalue()


CLEAN = grid([HEADER, *BODY])


@pytest.fixture
def table(tmp_path):
    def read(content, name="in.csv", encoding="utf-8", **keywords):
        (tmp_path / name).write_bytes(content.encode(encoding))
        return Table(tmp_path / name, **keywords)

    return read


def cells(table):
    return [row.cells for row in table]


SAVED = {
    "clean": (CLEAN, "in.csv", "utf-8"),
    "bom": (CLEAN, "IN.CSV", "utf-8-sig"),
    "windows": (grid([HEADER, *BODY], ";", "\r\n"), "in.csv", "cp1252"),
    "tabs in a csv": (grid([HEADER, *BODY], "\t"), "in.csv", "utf-8"),
    "excel unicode text": (grid([HEADER, *BODY], "\t", "\r\n"), "in.txt", "utf-16"),
    "sep line": ("sep=|\n" + grid([HEADER, *BODY], "|"), "in.csv", "utf-8"),
    "title": ("Comments\n\n" + CLEAN, "in.csv", "utf-8"),
    "padded title": ("Comments,,\nExported,today,\n,,\n" + CLEAN, "in.csv", "utf-8"),
    "title with commas": ("Survey, wave 2, May\n" + grid([HEADER, *BODY], ";"), "in.csv", "utf-8"),
    "blank rows": (grid([HEADER, [], BODY[0], ["", " ", ""], *BODY[1:], []]), "in.csv", "utf-8"),
    "empty columns": (grid([["", *row, ""] for row in [HEADER, *BODY]]), "in.csv", "utf-8"),
    "fenced": (f"```csv\n{CLEAN}```\n", "in.csv", "utf-8"),
    "jsonl": ("\n\n".join(map(json.dumps, ROWS)), "in.jsonl", "utf-8-sig"),
    "array": (json.dumps(ROWS, indent=2), "in.json", "utf-16"),
    "wrapped array": (json.dumps({"count": 3, "data": ROWS}), "in.json", "utf-8"),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them_give_the_same_rows(table, form):
    found = table(*SAVED[form])
    assert (cells(found), len(found), found.columns) == (ROWS, 3, tuple(HEADER))


def test_rows_know_their_line_and_a_skipped_title_is_noted(table):
    found = table("Comments\n\n" + CLEAN)
    assert [(row.number, row.line) for row in found] == [(1, 4), (2, 5), (3, 7)]
    assert "Line 3" in found.notes[0]


@pytest.mark.parametrize(
    "texts",
    [["Yes, we can", "No, we can't"], ["Plain", "a,b; c"], ['"Never" is long', "Fine"]],
)
def test_a_lone_column_keeps_its_unquoted_punctuation(table, texts):
    assert cells(table("\n".join(["Text", *texts]))) == [{"Text": text} for text in texts]


def test_a_lone_column_may_have_a_title(table):
    assert cells(table("Reader survey\n\ntext\nFine\n")) == [{"text": "Fine"}]


def test_a_cell_that_says_comment_is_not_a_header(table):
    found = table("kind,words\ncomment,Hello\nreply,Hi\ncomment,Bye\n")
    assert (found.columns, len(found)) == (("kind", "words"), 3)


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,fine\n2,"open\n3,lost\n',
        'id,text\n1,fine\n2,"open\n3,lost\n4,"quoted, properly"\n',
        'id,text\n1,fine\n2,"open\n3,lost\n4,a nail of 5"\n5,fine\n',
        'who\ttext\nann\tfine\nbo\t"open\ncy\tshut"\n',
        'text\nfine\n"open\nlost\n',
    ],
)
def test_an_unclosed_quote_is_reported_with_its_line(table, content):
    with pytest.raises(InputError, match=r"quote .* line 3 "):
        table(content)


def test_an_unquoted_separator_is_reported_and_not_cut_off(table):
    with pytest.raises(InputError, match=r"Line 3 .* 3 cells"):
        table("id,text\n1,fine\n2,one, two\n3,fine\n")


@pytest.mark.parametrize("name", ["in.csv", "in.json"])
def test_very_long_cells_are_whole(table, name):
    rows = [{"id": "1", "text": "word, " * 100_000}, {"id": "2", "text": "short"}]
    content = grid([["id", "text"], *(r.values() for r in rows)])
    assert cells(table(content if name == "in.csv" else json.dumps(rows), name)) == rows


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.lists(st.text('ab ,;|"\n\r=é', max_size=12), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_whatever_a_csv_writer_wrote_is_read_back(tmp_path_factory, texts, separator):
    rows = [[str(n), text] for n, text in enumerate(texts)]
    path = tmp_path_factory.mktemp("csv") / "in.csv"
    path.write_bytes(grid([["id", "text"], *rows], separator, "\r\n").encode())
    assert [list(row.cells.values()) for row in Table(path)] == rows


def test_json_keeps_its_types_and_names_a_broken_line(table):
    found = table('{"text": "a", "n": 7, "x": NaN}\n"bare"\n', "in.jsonl")
    assert cells(found) == [{"text": "a", "n": 7, "x": None}, {"text": "bare"}]
    with pytest.raises(InputError, match="line 2 "):
        table('{"text": "a"}\n{"text": "b\n{"text": "c"}\n', "in.jsonl")
    with pytest.raises(InputError, match="isn't valid JSON"):
        table('[{"text": "a"},', "in.json")


def test_plain_text_is_one_item_a_line(table):
    found = table('text, "one\r\n\r\ntwo\u2028halves\n', "in.txt")
    assert cells(found) == [{"text": 'text, "one'}, {"text": "two\u2028halves"}]


def test_a_workbook_is_read_from_the_sheet_with_the_text(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this export"])
    sheet = book.create_sheet("Data")
    for row in [[], ["Survey"], HEADER, *BODY, [10, 1.5, datetime.date(2024, 5, 1)]]:
        sheet.append(row)
    book.save(tmp_path / "in.xlsx")
    found = Table(tmp_path / "in.xlsx")
    assert cells(found) == [*ROWS, {"id": "10", "text": "1.5", "topic": "2024-05-01"}]
    assert [row.line for row in found] == [4, 5, 6, 7]
    assert "only 'Data' was read" in found.notes[0]


def test_parquet_cells_become_what_json_can_hold(tmp_path):
    day = datetime.date(2024, 5, 1)
    data = pyarrow.table({"text": ["a", None], "day": [day, day], "x": [float("nan"), 1.5]})
    pyarrow.parquet.write_table(data, tmp_path / "in.parquet")
    assert cells(Table(tmp_path / "in.parquet")) == [
        {"text": "a", "day": "2024-05-01", "x": None},
        {"text": None, "day": "2024-05-01", "x": 1.5},
    ]


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "in.csv", "no rows"),
        ("id,text\n", "in.csv", "no rows"),
        ("text", "in.xlsx", "workbook"),
        ("text", "in.parquet", "Parquet"),
        ("text", "in.pdf", r"\.csv"),
    ],
)
def test_unusable_files_are_refused(table, content, name, message):
    with pytest.raises(InputError, match=message):
        table(content, name)


def test_the_text_column_is_found_where_it_is_obvious():
    assert text_column(["ID", "Comment Text"]) == "Comment Text"
    assert text_column(["comment", "TEXT"]) == "TEXT"
    assert text_column(["remarks"]) == "remarks"
    assert text_column(["id", "Free Answer"], "free_answer") == "Free Answer"
    assert find_column(["id", "text"], ["topic"]) is None


@pytest.mark.parametrize(
    ("columns", "name"),
    [
        (["id", "remarks"], None),
        (["body", "comment"], None),
        (["text", "text (2)"], None),
        (["Everyone buys it."], None),
        (["id", "text"], "txet"),
    ],
)
def test_otherwise_the_error_lists_the_columns(columns, name):
    with pytest.raises(InputError) as raised:
        text_column(columns, name)
    assert all(repr(column) in str(raised.value) for column in columns)


TWO = [{"id": 1, "text": "a b"}, {"id": 2, "text": "c d"}]


@pytest.mark.parametrize(
    "export",
    [
        {"message": "Done", "results": TWO},
        {"errors": [{"code": 1}], "page": {"items": TWO}},
        {"id": {"0": 1, "1": 2}, "text": {"0": "a b", "1": "c d"}},
        {"id": [1, 2], "text": ["a b", "c d"]},
        {"0": TWO[0], "1": TWO[1]},
        {"columns": ["id", "text"], "index": [0, 1], "data": [[1, "a b"], [2, "c d"]]},
        [TWO[0], {"id": 2, "text": ["c ", {"type": "bold", "text": "d"}]}],
    ],
)
def test_the_rows_of_a_json_export_are_found(table, export):
    assert cells(table(json.dumps(export), "in.json")) == TWO


def test_rival_arrays_are_listed(table):
    with pytest.raises(InputError, match="'posts', 'replies'"):
        table(json.dumps({"posts": TWO, "replies": TWO}), "in.json")


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ("body,comments\nIt is fine,12\nNot so,4\n", ["It is fine", "Not so"]),
        ("content,message\nvideo,It is fine\n", ["It is fine"]),
        ("text\nSome 3,000 came.\nOr 4,000 did.\n", ["Some 3,000 came.", "Or 4,000 did."]),
        ('id,text\n1,"Votes\n1998,few\n2002,many"\n', ["Votes\n1998,few\n2002,many"]),
        ('id,text\n1,"A \\"safe\\" bet, no?"\n', ['A "safe" bet, no?']),
    ],
)
def test_the_text_is_what_a_reader_would_take_it_for(table, content, texts):
    found = table(content)
    assert [row.cells[found.text_column()] for row in found] == texts


@pytest.mark.parametrize(
    "content",
    ["title,comments\nIt is fine,12\n", "Who,Kind,View: 2030\nAl,review,It is fine\nBo,x,No\n"],
)
def test_a_doubtful_column_is_not_guessed(table, content):
    with pytest.raises(InputError, match=f"'{content.partition(',')[0]}'"):
        table(content).text_column()


def test_a_far_cell_is_refused_before_room_is_made_for_it(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD900000"] = "text", "stray"
    book.save(tmp_path / "in.xlsx")
    with pytest.raises(InputError, match="row 900,000 and column 16,384"):
        Table(tmp_path / "in.xlsx")
