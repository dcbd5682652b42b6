"""A corpus's own files as turns: `source` finds them, `readers` read them and `gather` makes one corpus."""
