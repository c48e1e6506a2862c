"""Limits on input, set above real use. docs/limits.md says what happens past each."""

RECORD_CHARACTERS = 20_000_000
WRITTEN_CHARACTERS = 64_000_000  # one record in a file, with its other fields and escapes
WORKBOOK_BYTES = 1_000_000_000  # unpacked
NESTING = 50
WORD_CHARACTERS = 64
LABEL_CHARACTERS = 1_000
CLASSES = 50_000
PHRASES = 5_000_000
WINDOW = 12
LEARN_RECORDS = 200_000
LEARN_CHARACTERS = 150_000_000
