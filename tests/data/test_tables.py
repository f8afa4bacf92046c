import csv
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from robustness.data.load import load_essays
from robustness.data.selection import Selection
from robustness.data.tables import frame_table, parse_table, read_table
from robustness.errors import InputError

HEADER = ["id", "essay", "score"]
ROWS = [
    ["007", 'At the café, I said "never again".', "3.5"],
    ["008", "First we packed; then it rained.\n\n\tWe went home, wet.", "2"],
    ["009", '"Stop," she said. It’s late.', ""],
]


def cells(table):
    return [list(row.cells) for row in table.rows]


@pytest.mark.parametrize("delimiter", ",\t;|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("above", [[], [["Essays, spring term"], ["Year", "2024"], []]])
def test_separator_encoding_and_titles_change_nothing(save, delimiter, encoding, above):
    rows = [*above, HEADER, ROWS[0], [], ["", "", ""], *ROWS[1:]]
    table = read_table(save(rows, encoding=encoding, delimiter=delimiter))
    assert (list(table.columns), cells(table)) == (HEADER, ROWS)
    assert [row.number - len(above) for row in table.rows] == [2, 5, 6]


def test_every_format_gives_the_same_cells(save, tmp_path):
    typed = [[i, text.replace("\n", "\r\n"), float(s) if s else None] for i, text, s in ROWS]
    records = [dict(zip(HEADER, row, strict=True)) for row in typed]
    frame = pd.DataFrame(records)
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_excel(tmp_path / "a.xlsx", index=False, startrow=2, startcol=1)
    save("\n".join(map(json.dumps, records)), "a.jsonl")
    save(json.dumps(records, indent=2), "a.json")
    tables = [read_table(path) for path in tmp_path.iterdir()]
    for table in [*tables, frame_table(frame), frame_table(frame.set_index("id"))]:
        assert (list(table.columns), cells(table)) == (HEADER, ROWS), table.name


def test_a_workbook_is_read_from_its_data_sheet_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Scored in the spring by two teachers from the English department."])
    sheet = book.create_sheet("Data")
    for row in (HEADER, [7, "One._x000D_\nTwo.", 3], ["Average", None, 3]):
        sheet.append(row)
    sheet["A2"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    table = read_table(tmp_path / "a.xlsx")
    assert cells(table) == [["007", "One.\nTwo.", "3"]]
    assert "'Data'" in table.notes[0]


@given(
    texts=st.lists(st.text('ab ,;\t"\n.é', max_size=30), min_size=1, max_size=6),
    delimiter=st.sampled_from(",\t;"),
    order=st.permutations(range(3)),
)
def test_well_quoted_essays_come_back_whole(texts, delimiter, order):
    rows = [HEADER, *([f"e{n}", text, str(n)] for n, text in enumerate(texts))]
    rows = [[row[place] for place in order] for row in rows]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows(rows)
    table = parse_table("a.csv", file.getvalue().encode())
    assert cells(table) == [[cell.strip() for cell in row] for row in rows[1:]]


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (0, 2, 1)])
@pytest.mark.parametrize("later", ["Plain", 'It ends so"', '"Quoted, well"'])
@pytest.mark.parametrize("ids", ["123", "abc"])
def test_an_unclosed_quote_never_merges_essays(save, order, later, ids):
    rows = [HEADER, [ids[0], '"Never closed', "3"], [ids[1], "Middle", "4"], [ids[2], later, "5"]]

    def text(separator):
        return "".join(separator.join(row[place] for place in order) + "\n" for row in rows)

    table = read_table(save(text("\t")))
    assert [row.cells[table.column("score")] for row in table.rows] == ["3", "4", "5"]
    assert "line 2" in table.notes[0]
    with pytest.raises(InputError, match="line 2: a quote"):
        read_table(save(text(",")))


def test_an_unquoted_essay_keeps_its_opening_speech(save):
    table = read_table(save('id\tessay\n1\t"Go," I said. "Now."\n'))
    assert cells(table) == [["1", '"Go," I said. "Now."']]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,essay,score\n1,Fine,2\n2,One, two,3\n", "row 3 .* 4 cells"),
        ("id,essay,score\n1,Fine,2\n2,Cut in\nthe middle,3\n", "row 4 .* 2 cells"),
        ("1,It was a long day.,2\n2,So was this.,3\n", "no header"),
        ("id,essay\n", "no rows"),
        ("", "empty"),
        ('{"essay": "a"}\n{"essay": \n', "line 2 is not valid JSON"),
        (b"PK\x03\x04 cut short", "not a readable xlsx"),
        (b"PAR1 cut short", "not readable Parquet"),
        (b"\xd0\xcf\x11\xe0", "Save it as"),
    ],
)
def test_a_damaged_file_is_refused_with_its_cause(save, content, message):
    with pytest.raises(InputError, match=message):
        read_table(save(content))


def test_left_out_trailing_cells_and_repeated_headers_are_accepted(save):
    table = read_table(save("```csv\nid,essay,score\n1,A,2\nid,essay,score\n2,B\n```\n"))
    assert cells(table) == [["1", "A", "2"], ["2", "B", ""]]


def test_a_file_of_scores_is_read_by_column_name(save):
    table = read_table(save(" ID ;Word Choice\na;3,5\nb;N/A\nc;-1\nd;inf\n"))
    column = table.column("word_choice")
    assert [table.number(row, column) for row in table.rows[:3]] == [3.5, None, -1]
    with pytest.raises(InputError, match="row 5, column 'Word Choice': 'inf' is not a number"):
        table.number(table.rows[3], column)
    with pytest.raises(InputError, match="Choose from: ID, Word Choice"):
        table.column("style")


@pytest.mark.parametrize("title", ["essay", "My stories"])
def test_one_column_of_essays_is_not_split_at_commas(save, title):
    texts = ["Well, it rained all day long.", "Then, at last, it stopped raining.", "So, we left."]
    essays = load_essays(save("\n".join([title, *texts])), Selection())
    assert [(essay.id, essay.text) for essay in essays] == list(zip("123", texts, strict=True))


def test_a_folder_gives_an_essay_for_each_text_file(save, tmp_path):
    with pytest.raises(InputError, match=r"no \.txt files"):
        read_table(tmp_path)
    save("It’s one.\r\nTwo.\r\n", "007.txt", "cp1252")
    save("", "b.TXT")
    save("Not an essay.", "notes.md")
    first = read_table(tmp_path)
    assert cells(first) == [["007", "It’s one.\nTwo."], ["b", ""]]
    save("Changed.", "b.TXT")
    assert read_table(tmp_path).sha256 != first.sha256


def test_lone_surrogates_are_replaced(save):
    (essay,) = load_essays(save('{"essay": "a \\ud83d b"}', "a.jsonl"), Selection())
    assert essay.text == "a \ufffd b"


def test_a_missing_file_suggests_its_neighbour(save):
    with pytest.raises(InputError, match=r"does not exist. Did you mean .*essays\.csv"):
        read_table(save("id").with_name("esays.csv"))


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2 * 1024**3 + 1)
    with pytest.raises(InputError, match="2 GB"):
        read_table(tmp_path / "huge.csv")


@pytest.mark.parametrize("size", [50_001, 300_000])
def test_an_essay_over_the_limit_is_refused(save, tmp_path, size):
    assert len(load_essays(save([["essay"], ["a" * 50_000]]), Selection())[0].text) == 50_000
    save("a" * size, "a.txt")
    for source in (save([["id", "essay"], [1, "a" * size]]), tmp_path):
        with pytest.raises(InputError, match="limit of 50,000"):
            load_essays(source, Selection())


@pytest.mark.parametrize(
    "text",
    [
        "I woke at 6, 7\nor 8.",
        "It cost 1,500\ndollars, I think.\nOh.",
        "On May,3,2020,\n\nwe left.",
    ],
)
def test_numbers_in_a_quoted_essay_are_not_taken_for_the_end_of_a_row(save, text):
    assert cells(read_table(save([["essay", "score"], [text, 3]]))) == [[text, "3"]]
    assert cells(read_table(save([["essay", "id", "score"], [text, 1, 3]]))) == [[text, "1", "3"]]
