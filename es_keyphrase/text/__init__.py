"""Text to sentences, stems and offsets, and the reading of users' files."""
