"""The engine that the score step runs."""
