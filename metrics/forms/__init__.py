"""One file for each form of forecast."""
