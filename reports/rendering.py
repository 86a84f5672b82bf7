"""The jinja2 environment that all pages share."""

import functools
from pathlib import Path

import jinja2

from .text import figures, periods


def _bytecode_cache() -> jinja2.BytecodeCache | None:
    """None where no temporary folder can be written, or another user owns ours."""
    try:
        return jinja2.FileSystemBytecodeCache()
    except (OSError, RuntimeError):
        return None


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_bytecode_cache(),
    )
    environment.filters.update(amount=figures.amount, share=figures.share, units=figures.units, counted=periods.counted)
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)
