"""Where tables come from. To add a kind, write a `Source` and choose it in `reader.py`."""
