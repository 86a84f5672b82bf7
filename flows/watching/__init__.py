"""The state of a workspace: how it is judged, recorded and told."""
