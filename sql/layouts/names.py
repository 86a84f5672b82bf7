"""The grammar of column names: a model's name, and what the column is of that model."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum, auto

from ..sources.names import plain


class Role(StrEnum):
    """Those from MEAN to ZERO_PROB are also our names for columns."""

    MEAN = auto()
    POINT = auto()
    SD = auto()
    VARIANCE = auto()
    SIZE = auto()
    ZERO_PROB = auto()
    MEDIAN = auto()
    LEVEL = auto()
    LOWER = auto()
    UPPER = auto()
    DRAW = auto()
    PARAMETER = auto()


POINTS = (Role.MEAN, Role.POINT)
BOUNDS = frozenset({Role.LOWER, Role.UPPER})


@dataclass(frozen=True, kw_only=True)
class ForecastPart:
    column: str
    model: str
    """Empty where the name gives only the role, as `p90` does."""
    role: Role
    number: str | None = None
    """A level, a coverage or a draw's number, as it is written."""
    is_weak: bool = False
    """Whether it could as well be a model's whole name, as `rolling_median` or `ses_0.3`."""


_NUMBER = r"(?P<number>(?:\d+(?:[.,]\d+)?|[.,]\d+) ?%?)"
_INTERVAL = r"(?:(?:ci|pi|conf|(?:confidence|prediction)?_?interval|coverage)_?)?"
_COVERAGE_FIRST = r"(?:(?P<before>(?:0[.,]\d+|[5-9]\d(?:[.,]\d+)?)%?)_?)?"
_BOUND = _INTERVAL + _COVERAGE_FIRST + r"(?:{})(?:_?(?:bound|limit|ci|pi))?(?:_?" + _NUMBER + ")?"
_PARAMETERS = (
    "loc|scale|df|total_count|probs?|logits|log_mu|mu|std|lambda|weight|rate|shape|alpha|theta|phi|(?:over)?dispersion"
    "|(?:abs_?)?err(?:or)?|resid(?:ual)?s?|ae|ape"
)
_SPELLINGS = (
    (Role.LEVEL, False, r"(?:q|ql|p|quantile|percentile|perc|pct)_?" + _NUMBER),
    (Role.LEVEL, False, r"(?P<number>\d+(?:[.,]\d+)? ?%)"),
    (Role.LEVEL, True, r"(?P<number>0[.,]\d+)"),
    (Role.LOWER, False, _BOUND.format("lo|lower|lwr|lb")),
    (Role.UPPER, False, _BOUND.format("hi|upper|upr|ub")),
    (Role.LOWER, True, _BOUND.format("low|min")),
    (Role.UPPER, True, _BOUND.format("high|max")),
    (Role.DRAW, False, r"(?:sample|draw|path|sim|boot)_?(?P<number>\d+)"),
    (Role.DRAW, True, r"s(?P<number>\d+)"),
    (Role.SD, False, r"sd|std|st_?dev|std_?dev|sigma|se|std_?err|standard_?(?:error|deviation)"),
    (Role.VARIANCE, False, r"var|variance"),
    (Role.SIZE, True, r"size"),
    (Role.ZERO_PROB, False, r"zero_?prob"),
    (Role.MEDIAN, True, r"median"),
    (Role.MEAN, True, r"mean"),
    (Role.POINT, True, r"point"),
    (Role.PARAMETER, True, rf"(?:{_PARAMETERS})(?:_\d+)?"),
)
_ROLES = [(role, is_weak, re.compile(pattern)) for role, is_weak, pattern in _SPELLINGS]
_JOINT = re.compile(r"[-_ ]+|(?<!\d)\.(?!\d)|(?<=[A-Za-z])\.(?=\d)|(?<=\d)\.(?=[A-Za-z])|(?<=[a-z])(?=[A-Z])")
_MAY_STAND_FIRST = (Role.LEVEL, Role.LOWER, Role.UPPER)

_ANY_FORECAST = re.compile(
    r"(y|point|mean)?(hat|pred(ict(ion|ed)?)?s?|forecasts?|fcst|fc)(mean|value)?|yhat1|mean|point|y|target"
)
_FORECAST_WORDS = re.compile(r"forecast|fcst|pred|yhat|\bfc\b|\bplan\b")
_METHODS = re.compile(
    r"arima|naive|theta|croston|holt|winters|smoothing|average|drift|prophet|boost|lgb|xgb|forest|regress|linear|lasso"
    r"|ridge|hits|beats|lstm|deep ar|chronos|times fm|time gpt|former|bats|adida|imapa|garch|ensemble|baseline|model"
    r"|champion|challenger|consensus|planner|override|rolling|seasonal"
    r"|\b(ets|ses|ces|tsb|sba|m?stl|tft|mlp|rnn|gru|tcn|gbm|knn|svr|npts|stat|final|ml|ma|m \d+)\b"
)
_NO_FORECAST = re.compile(
    r"(\b(price|cost|promo|promotion|discount|markdown|holiday|event|snap|temp|temperature|weather|rain|revenue|margin"
    r"|inventory|stock|hand|weight|year|quarter|month|week|weekday|weekend|day|hour|dow|dayofweek|lag|store|sku|id|flag|exog"
    r"|sale|sold|demand|unit|quantity|qty|actual|ground truth|observation|confidence"
    r"|h|horizon|step|fold|window|index|level|split id|available|mask)s?\b)"
)
_STOCK_OUTS = re.compile(r"out ?of ?stock|(stock|sold) ?out|\bin ?stock|\boos\b|availab|\bstock (flag|status)")
_FILLERS = re.compile(r"\b(is|on|has|of|avg|sell|selling|list|pct|\d+)\b")


def _role_of(text: str) -> tuple[Role, bool, str | None] | None:
    text = re.sub(r"[-_ ]+(?!%)|(?<=[a-z])\.(?=[a-z]|\d\d)", "_", text.lower())
    for role, is_weak, pattern in _ROLES:
        if found := pattern.fullmatch(text):
            numbers = found.groupdict()
            number = numbers.get("number") or numbers.get("before")
            return role, is_weak and not (number and role in BOUNDS), number
    return None


def _readings(column: str) -> Iterator[ForecastPart]:
    """From the longest role to the shortest, and then with the role first, as in `p90_sales`."""
    joints = [joint for joint in _JOINT.finditer(column) if joint.start() > 0 and joint.end() < len(column)]
    for model, text in [("", column), *((column[: j.start()], column[j.end() :]) for j in joints)]:
        if found := _role_of(text):
            role, is_weak, number = found
            # Nixtla's `-median` and a bare `0.9` are never a model's whole name.
            is_sure = (role is Role.MEDIAN and column.endswith("-median")) or (role is Role.LEVEL and not model)
            yield ForecastPart(column=column, model=model, role=role, number=number, is_weak=is_weak and not is_sure)
    for joint in reversed(joints):
        found = _role_of(column[: joint.start()])
        if found and found[0] in _MAY_STAND_FIRST and not found[1]:
            yield ForecastPart(column=column, model=column[joint.end() :], role=found[0], number=found[2])


def whole(column: str) -> ForecastPart:
    """The column as a model of its own."""
    return ForecastPart(column=column, model=column, role=Role.MEAN)


def part_named(column: str, neighbours: Collection[str] = ()) -> ForecastPart:
    """`neighbours` are the plain names of all columns. A model among them decides between two readings."""
    readings = list(_readings(column))
    known = [part for part in readings if plain(part.model) in neighbours]
    return next(iter(known or readings), whole(column))


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+", name)).lower()


def is_anonymous(model: str) -> bool:
    """Whether it says that a column is a forecast, but not whose: `yhat`, `prediction`, or nothing at all."""
    return not model or bool(_ANY_FORECAST.fullmatch(plain(model).strip(".")))


def names_a_method(model: str) -> bool:
    return bool(_METHODS.search(_words(model)))


def names_a_forecast(model: str) -> bool:
    return is_anonymous(model) or names_a_method(model) or bool(_FORECAST_WORDS.search(_words(model)))


def mentions_stock_outs(name: str) -> bool:
    return bool(_STOCK_OUTS.search(_words(name)))


def mentions_a_covariate(name: str) -> bool:
    return bool(_NO_FORECAST.search(_words(name))) and not names_a_forecast(name)


def names_a_covariate(name: str) -> bool:
    """As `sell_price` and `is_promo` do, while `with_promo` may be a model."""
    return mentions_a_covariate(name) and not _FILLERS.sub("", _NO_FORECAST.sub("", _words(name))).strip()
