"""Writing our fields to records that others may be changing."""
