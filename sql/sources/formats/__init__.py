"""One file for each format that a data file may have."""
