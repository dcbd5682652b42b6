"""Models that turn text into meanings, and the parser that runs them."""
