"""The folder of published reports, with its index, its status and `latest`."""

from .folder import Shelf

__all__ = ["Shelf"]
