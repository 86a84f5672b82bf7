"""Periods, and which of them have actuals."""
