"""A private copy of the rows to score."""
