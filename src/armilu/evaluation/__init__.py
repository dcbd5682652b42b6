"""Evaluate a system on labelled turns: get its outputs, summarise them, and write a report of its errors."""
