"""The folder of published reports, with its index, its status and `latest`."""
