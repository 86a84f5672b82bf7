"""Totals: our tables in, our tables out."""
