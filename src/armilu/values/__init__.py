"""What is known about slot values beyond their words: the schema that a user declares, and canonical forms."""
