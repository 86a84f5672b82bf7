"""Forecast distributions, scores and statistics: arrays in, arrays out, no I/O."""

from .forms.forecast import Forecast, Scores
from .forms.parametric import NegativeBinomial, Poisson
from .forms.pinball import pinball_loss
from .forms.pmf import Pmf
from .forms.point import Point
from .forms.quantiles import Quantiles
from .forms.samples import Samples
from .history.attainable import Attainable, best_attainable
from .kpis import mase, rmse, rmsse, scaled_wis, wape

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
    "mase",
    "pinball_loss",
    "rmse",
    "rmsse",
    "scaled_wis",
    "wape",
]
