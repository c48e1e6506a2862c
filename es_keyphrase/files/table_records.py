"""Records that are a table's rows."""

from collections.abc import Iterator
from itertools import chain, islice

from ..core.errors import InputError
from ..text.records import NULLS, Fields
from .headers import HEAD_ROWS, Row, folded, is_column_name, quoted_names
from .label_cells import LabelColumn, written_list
from .objects import LOOK_AHEAD, Document, no_text, warn_of_missing
from .tables import Cells, Table


def table_documents(table: Table, fields: Fields) -> Iterator[Document]:
    header = table.header
    head = list(
        islice(table.rows, LOOK_AHEAD if fields.label in header else 1 if header else HEAD_ROWS)
    )
    if not header and not head:
        return
    if not header:
        raise _no_header(table, head, fields)
    # A row that names one field may be a record that holds the word.
    sure = len({*header} & {*fields.names}) > 1
    if not any(field in header for field in fields.text):
        raise no_text(table.name, fields, header, sure)
    warn_of_missing(table.name, fields, header, sure)
    places = {name: [i for i, it in enumerate(header) if it == name] for name in header}
    repeated = {name: found for name, found in places.items() if len(found) > 1}
    label_places = places.get(fields.label, [])
    column = LabelColumn([(table.where(n), cells[i]) for n, cells in head for i in label_places])
    # In these columns NULL is an empty cell. In a text, or a column of the user's own, it is kept.
    coded = [
        i
        for i, name in enumerate(header)
        if name in fields.names[len(fields.text) :] and (name, fields.na) != (fields.label, "label")
    ]
    where = f"{table.name}, {table.unit}"
    for line, cells in chain(head, table.rows):
        for i in coded:
            if cells[i] in NULLS:
                cells[i] = ""
        source = Cells({name: cell or None for name, cell in zip(header, cells, strict=True)})
        for name, found in repeated.items():
            source[name] = [cells[i] for i in found if cells[i]] or None
        if source.get(fields.label):
            parted = (column.labels(cells[i], where, line) for i in label_places)
            source[fields.label] = list(chain.from_iterable(parted))
        if isinstance(keywords := source.get(fields.keyword), str):
            items = written_list(keywords)
            source[fields.keyword] = keywords if items is None else items
        yield where, line, source


def _no_header(table: Table, head: list[Row], fields: Fields) -> InputError:
    asked = {folded(name): name for name in fields.names}
    named = [
        (line, asked[folded(cell)])
        for line, cells in head[1:]
        for cell in cells
        if len(cell) < 1_000 and folded(cell) in asked
    ]
    first = [cell for cell in head[0][1] if cell]
    if named:
        return InputError(
            f"{table.where(named[0][0])}: this row holds {named[0][1]!r}, but may be a record and "
            f"not the header. The first row has the columns {quoted_names(first, False)}. Remove "
            "what stands above the header, or name the text column with `text_fields=`."
        )
    if any(map(is_column_name, first)):
        return no_text(table.name, fields, first, sure=False)
    return InputError(
        f"{table.name}: no row near the top names a text column ({quoted_names(fields.text)}). "
        "Add a header, or name the column with `text_fields=`."
    )
