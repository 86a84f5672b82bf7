"""The list of reports, and the records that it is made from."""
