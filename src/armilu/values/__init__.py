"""What is known about slot values beyond their words: the schema, canonical forms, and types."""
