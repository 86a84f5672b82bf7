"""Scores and their sums: how they are written, and the one reader of them."""
