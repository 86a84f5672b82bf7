"""The parts of a summary, each worked out from a reader of scores."""
