"""How much of a lead each flaw could account for. A swing is a share of the rival's score, as a skill is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from ..kernels.compiled import Flags, Floats
from .common_rows import FULL_SHARE
from .contest import LEVEL_WITHIN
from .doubts import DoubtKind
from .evidence import FALSE_WINNER_RATE


@dataclass(frozen=True, kw_only=True)
class Tally:
    """Sums over some forecasts for each model of a contest, the leader first."""

    n: Floats
    actual: Floats
    point: Floats
    rps: Floats
    cross_entropy: Floats
    loss: Floats
    """In the ranking metric."""
    at_stake: Floats
    """The sales that may be missing from `actual`."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{each.name: getattr(self, each.name) + getattr(other, each.name) for each in fields(self)})


@dataclass(frozen=True, kw_only=True)
class Finding:
    """One flaw in a contest's rows, with its swing against each model."""

    kind: DoubtKind
    n: float
    at_stake: float
    """In units."""
    swing: Floats
    periods: Sequence[int] = ()
    model: str | None = None


@np.errstate(all="ignore")
def _skill(own: Floats | float, theirs: Floats, power: float) -> Floats:
    skill: Floats = (1 - (own / theirs) ** power) * np.copysign(1, theirs)
    return skill


def _skill_from(whole: Tally, part: Tally, power: float) -> Floats:
    """What the leader's skill loses without these rows."""
    rest = whole.loss - part.loss
    return _skill(whole.loss[0], whole.loss, power) - _skill(rest[0], rest, power)


def _is_favoured(point: Floats, direction: int) -> Flags:
    """Whether the leader may gain from actuals that are off in this direction. At the same level, its spread may."""
    against: Flags = direction * (point - point[0]) > LEVEL_WITHIN * point
    return ~against


@np.errstate(all="ignore")
def of_wrong_level(whole: Tally, suspect: Tally, direction: int) -> Floats:
    """If the suspect actuals are too low (−1) or too high (1), by at most the sales at stake.

    A unit moves each of two scores by at most a unit. If the rival is right, no more is off than it says.
    """
    units = np.fmin(suspect.at_stake, direction * (suspect.actual - suspect.point))
    return np.where(_is_favoured(suspect.point, direction), 2 * units / whole.rps, 0)


@np.errstate(all="ignore")
def of_lost_sales(whole: Tally, suspect: Tally, power: float) -> Floats:
    """The part of the lead that goes with the suspect rows. Where they are most of the data, the rest cannot say."""
    swing = _skill_from(whole, suspect, power)
    is_most = (2 * suspect.n > whole.n) | (2 * suspect.point > whole.point)
    return np.where(is_most | np.isnan(swing), of_wrong_level(whole, suspect, -1), swing)


@np.errstate(all="ignore")
def of_stock_outs(whole: Tally, sold_out: Tally, power: float, *, repeats: float) -> Floats:
    """If demand was above both forecasts. Leaving these rows out gives only a floor, as high demand marks them.

    The censored likelihood is fair whatever the stock was. If the rival is right, it favours the leader by a ratio
    of 1 / α with a chance of at most α. Each sale meets `repeats` forecasts, and counts once.
    """
    gained = sold_out.rps - sold_out.rps[0]
    swing = (gained + np.fmax(sold_out.point - sold_out.point[0], gained)) / whole.rps
    swing = np.fmax(swing, _skill_from(whole, sold_out, power))
    nats = (whole.cross_entropy - whole.cross_entropy[0]) / repeats
    is_confirmed = np.isfinite(nats) & (nats > -math.log(FALSE_WINNER_RATE))
    return np.where(_is_favoured(sold_out.point, -1) & ~is_confirmed, swing, 0)


@np.errstate(all="ignore")
def zeros_that_fit(segment: Tally, skipped: float, compared: float) -> float:
    """How many of the skipped forecasts could be this segment's: its share, or as many zeros as its rate allows."""
    n, sold = segment.n[0], segment.actual[0]
    return float(min(skipped, n * max(n / sold, skipped / compared)))


@np.errstate(all="ignore")
def cost_of_zeros(segment: Tally, zeros: float) -> Floats:
    """The most that so many actuals of zero would cost the leader beyond what they cost each rival, in units."""
    higher_by = np.where(np.isnan(segment.point + segment.point[0]), segment.rps, segment.point[0] - segment.point)
    cost: Floats = zeros * np.maximum(higher_by, 0) / segment.n
    return cost


@np.errstate(all="ignore")
def of_omissions(whole: Tally, omitted: Tally, shared: Tally, leader_on_shared: Floats, power: float) -> Floats:
    """`omitted` are each rival's forecasts that the leader lacks, and `shared` those that only a third model lacks.

    A leader that left out much of the sales has no lead at all. One that left out little may have picked the hard ones.
    """
    usual = whole.loss * np.fmax(omitted.n / whole.n, omitted.actual / whole.actual)
    picked = np.fmax(omitted.loss - usual, 0) / np.abs(whole.loss)
    as_pair = _skill(whole.loss[0] + leader_on_shared, whole.loss + shared.loss, power)
    swing = power * picked + _skill(whole.loss[0], whole.loss, power) - as_pair
    made = whole.actual + shared.actual + omitted.actual
    is_partial = (omitted.actual > (1 - FULL_SHARE) * made) | (whole.actual < (1 - FULL_SHARE) * made)
    return np.where(is_partial, math.inf, swing)


def explain_lead(swings: list[Floats], skill: Floats, margin: Floats) -> list[bool]:
    """Which flaws have a part, where together they take most of some lead and leave no more of it than chance gives.

    A swing that is itself small beside chance, or too small to switch models for, explains nothing.
    """
    each = np.fmax(swings, 0)[:, 1:]
    needed = np.fmax(np.fmax(np.fmax(skill, margin) / 2, skill - margin), LEVEL_WITHIN)[1:]
    explained = each.sum(axis=0) > needed
    has_part = each > needed / np.maximum((each > 0).sum(axis=0), 1)
    found: list[bool] = (has_part & explained).any(axis=1).tolist()
    return found
