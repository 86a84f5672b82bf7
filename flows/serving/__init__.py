"""The Prefect server, the report server and the schedule."""
