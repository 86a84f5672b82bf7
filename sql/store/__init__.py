"""The record of a workspace."""
