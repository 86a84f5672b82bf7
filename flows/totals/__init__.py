"""Adds up the forecasts of a snapshot to those of its totals."""
