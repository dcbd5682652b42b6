"""Resolve the words of a value, such as `next friday`, to a number, a date or a time that a program can act on.

`normalisation` rewrites the words in one plain form, and `translation` does so for other languages than English. Each
type's grammar then lists the readings of that form, and `resolver` chooses the grammars for a slot's type.
"""
