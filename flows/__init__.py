"""The pipeline's steps as plain functions. The Prefect flows over them are in `orchestration`."""

from ..sql.errors import InputError
from .comparison import compare
from .result import Result

__all__ = ["InputError", "Result", "compare"]
