"""Split CSV and TSV text into rows, never letting a broken quote merge or drop any."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from robustness.data.cells import counted, excerpt
from robustness.data.header import HEAD_ROWS, extent, find_header, known_names
from robustness.data.limits import MAX_ESSAY_CHARACTERS
from robustness.errors import InputError

_SEPARATORS = ("\t", ",", ";", "|")
_ONE_COLUMN = "\x1f"
_QUOTING = 'Put the whole essay in double quotes, and write each quote inside it twice ("").'


def split_rows(name: str, text: str, notes: list[str]) -> list[list[str]]:
    """Every row of the text, the empty ones too."""
    lines = [line + "\n" for line in text.split("\n")]
    separator, header_row, header = _dialect(lines)
    width = len(header)
    quotes_doubled = '""' in text
    rows: list[list[str]] = []
    mended: list[int] = []
    start = 0
    while start < len(lines):
        cells, taken = _strict_row(lines, start, separator)
        if cells is None or (taken > 1 and _swallowed(cells, lines[start + taken - 1], separator)):
            cells, taken = lines[start].split(separator), 1
            # Essays hold commas, but a line with the header's count of tabs is one whole row.
            whole = separator == "\t" and extent(header) <= len(cells) <= width
            if len(rows) > header_row and not whole:
                raise InputError(
                    f"{name}, line {start + 1}: a quote is never closed or is out of place, or an "
                    f"essay is over the limit of {MAX_ESSAY_CHARACTERS:,} characters. {_QUOTING}"
                )
            cells = [_unquoted(cell.strip(), quotes_doubled) for cell in cells]
            mended.append(start + 1)
        rows.append([cell.strip() for cell in cells])
        start += taken
    if mended:
        notes.append(
            f"Read {counted(len(mended), 'line')} with unbalanced quotes as one row each "
            f"(first: line {mended[0]})."
        )
    _check_widths(name, rows, header_row)
    return rows


def _strict_row(lines: list[str], start: int, separator: str) -> tuple[list[str] | None, int]:
    """The cells of the row that starts at a line, if well quoted, and its number of lines."""
    rest = (lines[place] for place in range(start, len(lines)))
    reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None, 1


def _loose_rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    start = 0
    while start < len(lines):
        cells, taken = _strict_row(lines, start, separator)
        yield [cell.strip() for cell in cells or lines[start].split(separator)]
        start += taken


def _dialect(lines: list[str]) -> tuple[str, int, list[str]]:
    """The separator that gives the best header, with that header's place and cells."""
    best = (False, False, 0.0, 0), (_ONE_COLUMN, 0, [""])
    for separator in (*_SEPARATORS, _ONE_COLUMN):
        filled = (row for row in enumerate(_loose_rows(lines, separator)) if any(row[1]))
        head = list(islice(filled, HEAD_ROWS))
        place = find_header([cells for _, cells in head])
        if place is None:
            continue
        row, header = head[place]
        if len(header) == 1 and separator != _ONE_COLUMN:
            continue
        even = sum(len(cells) == len(header) for _, cells in head[place:]) / len(head)
        named = known_names(header) > 0
        split = len(header) > 1 and (named or even > 0.5)
        rating = (named, split, even, len(header))
        if rating > best[0]:
            best = rating, (separator, row, header)
    if best[1][0] == _ONE_COLUMN and not best[0][0]:
        first = next((line for line in lines if line.strip()), "")
        for separator in _SEPARATORS:
            if separator in first:
                return separator, lines.index(first), first.split(separator)
    return best[1]


def _shape(cell: str) -> str:
    """A cell with each number as 0 and each run of words as a."""
    return re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", re.sub(r"\d+([.,]\d+)?", "0", cell.strip()))


def _swallowed(cells: list[str], last_line: str, separator: str) -> bool:
    """Whether a row of several lines is really several rows between two stray quotes."""
    own = last_line.split(separator)
    if len(own) != len(cells) or len(own) == 1:
        return False
    if separator == "\t":
        return True
    spanning = next((place for place, cell in enumerate(cells) if "\n" in cell), 0)
    if spanning == 0:
        # The last line always ends like a row, so the first must too.
        own = cells[0].partition("\n")[0].split(separator)
    others = [(a, b) for a, b in zip(cells, own, strict=False) if a and "\n" not in a]
    telling = others[:spanning] or others
    return (
        len(own) == len(cells)
        and not own[spanning or 1].startswith(" ")
        and all(_shape(a) == _shape(b) for a, b in telling)
        and any("0" in _shape(a) for a, _ in telling)
    )


def _unquoted(cell: str, quotes_doubled: bool) -> str:
    """A cell without its CSV quoting. An essay that merely opens with speech keeps its quotes."""
    if not (quotes_doubled and cell.startswith('"')):
        return cell
    if cell.endswith('"'):
        return cell[1:-1].replace('""', '"')
    return cell if '"' in cell[1:].replace('""', "") else cell[1:].replace('""', '"')


def _check_widths(name: str, rows: list[list[str]], header_row: int) -> None:
    """Refuse rows that an unquoted separator or line break has cut up."""
    header = rows[header_row]
    width = extent(header)
    body = rows[header_row + 1 :]
    openings = {_shape(cells[0][:40]) for cells in body[:1000] if len(cells) >= max(width, 1)}
    for number, cells in enumerate(body, header_row + 2):
        if not any(cells) or len(cells) == width:
            continue
        if len(cells) > width:
            fits = not any(cells[width:])
        else:
            # Some programs leave out the empty cells at the end of a row.
            fits = len(cells) > 1 and (not openings or _shape(cells[0][:40]) in openings)
        if not fits:
            raise InputError(
                f"{name}, row {number} (starting {excerpt(cells[0])}) has "
                f"{counted(len(cells), 'cell')}, but the header has {width}. An essay or a number "
                f"may hold an unquoted separator or line break. {_QUOTING}"
            )
