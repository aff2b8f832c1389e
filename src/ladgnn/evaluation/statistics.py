"""Intervals and tests for paired differences."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

SIGNIFICANCE = 0.05
ROUNDING = 1e-6  # a snapshot's scores have six digits


class Estimate(NamedTuple):
    """A mean difference, its 95% interval, and the two-sided p-value of its being zero."""

    gain: float
    low: float
    high: float
    p: float


def estimate(differences: ArrayLike, overlap: float = 0.0, min_variance: float = 0.0) -> Estimate:
    """Student's t on k differences, with the variance of their mean taken as s^2 (1/k + overlap).

    Folds share training graphs, for which Nadeau and Bengio (2003) set overlap = test / train size.
    s^2 is at least `min_variance`.
    """
    values = np.asarray(differences, float)
    return _compute_t_interval(float(values.mean()), [values], overlap, min_variance)


def unpaired_estimate(
    first: ArrayLike, second: ArrayLike, overlap: float, min_variance: float = 0.0
) -> Estimate:
    """The difference of two means. Their variances add, and the smaller k gives the freedom."""
    samples = [np.asarray(values, float) for values in (first, second)]
    mean = float(samples[0].mean() - samples[1].mean())
    return _compute_t_interval(mean, samples, overlap, min_variance / 2)


def _compute_t_interval(
    mean: float, samples: list[np.ndarray], overlap: float, min_variance: float
) -> Estimate:
    if (count := min(map(len, samples))) < 2:
        return Estimate(mean, np.nan, np.nan, 1.0)
    variances = (max(v.var(ddof=1), min_variance) * (1 / len(v) + overlap) for v in samples)
    error = np.sqrt(sum(variances))
    if error < ROUNDING:  # t is undefined, so there is no interval, and p is the sign test's
        return Estimate(mean, np.nan, np.nan, 1.0 if abs(mean) < ROUNDING else 2.0 ** (1 - count))
    margin = stdtrit(count - 1, 1 - SIGNIFICANCE / 2) * error
    return Estimate(mean, mean - margin, mean + margin, 2 * stdtr(count - 1, -abs(mean) / error))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's step-down adjustment."""
    p = np.asarray(p_values, float)
    order = np.argsort(p, kind="stable")
    adjusted = np.empty_like(p)
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return adjusted.clip(max=1)
