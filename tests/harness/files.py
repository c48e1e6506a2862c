"""Making users' files, and reading them back as plain tuples."""

import io

import openpyxl

from es_keyphrase.files import read_records
from es_keyphrase.text.records import Fields


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append([cell[0] if isinstance(cell, tuple) else cell for cell in row])
            for column, cell in enumerate(row, 1):
                if isinstance(cell, tuple):
                    sheet.cell(sheet.max_row, column).number_format = cell[1]
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()


def read(inputs, encoding="utf-8", **fields):
    return [
        (record.id, " / ".join(text for _, text in record.texts), record.labels)
        for record in read_records(inputs, Fields(**fields), encoding=encoding)
    ]
