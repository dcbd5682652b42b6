"""Readers that turn a corpus's own files into turns."""
