"""The commands. Each imports its libraries itself, so that `--help` is instant."""
