"""Narrows the forecasts to the models that the user chose, so that no other has a say in anything."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ..errors import InputError, listed
from ..session import Session, as_input_errors
from .inputs import Reading


def model_names(chosen: Sequence[str], present: Collection[str]) -> list[str]:
    """Several may be given as one text, with commas, unless a model has that very name."""
    names = {name for given in chosen for name in ([given] if given in present else given.split(","))}
    if unknown := sorted(names.difference(present)):
        raise InputError(
            f"There are no forecasts by {listed(unknown)} in this window. There are {listed(sorted(present), 50)}."
        )
    return sorted(names)


def with_chosen_models(session: Session, reading: Reading, chosen: Sequence[str]) -> Reading:
    if not chosen:
        return reading
    forecasts = reading.forecasts
    with as_input_errors(forecasts.label):
        present = session.table("distinct", relation=forecasts.name, column="model")["value"].to_pylist()
    name = session.define("reading/chosen_models", relation=forecasts.name, models=model_names(chosen, present))
    return replace(reading, forecasts=replace(forecasts, name=name))
