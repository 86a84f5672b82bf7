"""What the inputs hold, found in one pass."""
