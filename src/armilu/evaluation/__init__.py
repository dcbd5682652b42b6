"""Judge a system on labelled turns: its outputs, their summary, and a page that shows its errors."""
