"""Limits on input, set above real use. docs/limits.md says what happens past each."""

RECORD_CHARACTERS = 20_000_000
WRITTEN_CHARACTERS = 64_000_000  # one record in a file, with its other fields and escapes
WORKBOOK_BYTES = 1_000_000_000  # unpacked
SHEET_ROWS = 1_048_576  # as in Excel
NESTING = 50
WORD_CHARACTERS = 64
LABEL_CHARACTERS = 1_000
CLASSES = 200_000
PHRASES = 5_000_000
WINDOW = 12
LEARN_RECORDS = 400_000
LEARN_CHARACTERS = 60_000_000
PHRASE_CHARACTERS = 1_000  # one phrase of a search, a prefix or a curated entry
SEARCH_PHRASES = 100
SEARCH_WINDOW = 1_000  # no more than the position_increment_gap between sentences of `stems`
QUERY_CLAUSES = 900  # of the 1,024 that any cluster accepts; the rest are left for filters
NEIGHBOURS = 9_000
REQUEST_BYTES = 5_000_000  # one REST request
REQUEST_ITEMS = 1_000  # in one REST batch
