"""The jinja2 environment that all pages share."""

import functools
from contextlib import suppress
from pathlib import Path

import jinja2

from .text import figures, periods


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    # There may be no temporary folder to write in, or another user may own it.
    with suppress(OSError, RuntimeError):
        environment.bytecode_cache = jinja2.FileSystemBytecodeCache()
    environment.filters.update(amount=figures.amount, share=figures.share, units=figures.units, counted=periods.counted)
    return environment


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(**values)
