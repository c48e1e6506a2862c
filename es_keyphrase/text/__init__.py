"""Text to sentences, stems and offsets."""
