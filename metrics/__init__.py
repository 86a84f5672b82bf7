"""Forecast distributions, scores and statistics: arrays in, arrays out, no I/O."""

from .attainable import Attainable, best_attainable
from .forecast import Forecast, Scores
from .parametric import NegativeBinomial, Poisson
from .pinball import pinball_loss
from .pmf import Pmf
from .point import Point
from .quantiles import Quantiles
from .samples import Samples

__all__ = [
    "Attainable",
    "Forecast",
    "NegativeBinomial",
    "Pmf",
    "Point",
    "Poisson",
    "Quantiles",
    "Samples",
    "Scores",
    "best_attainable",
    "pinball_loss",
]
