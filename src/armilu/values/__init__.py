"""What is known about slot values beyond their words, such as their canonical forms."""
