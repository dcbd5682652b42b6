"""Labelled data, from a corpus's own files to the Parquet folder that `datasets` loads.

`source` finds the files, `formats` reads them, `reading` makes one corpus of their turns, and `dataset` stores it.
Nothing outside this package knows the labels of any corpus.
"""
