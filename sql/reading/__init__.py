"""All of a user's inputs, in our names and types."""
