"""The methods and their models, in words."""

import math

from permlearn_core.spectral.experiments.comparison import Point

NAMES = {"svd": "SVD", "convex": "Convex", "descent": "Joint descent", "em": "EM", "ngram": "N-gram"}

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_TIE = 0.005


def spell_tau(tau: float) -> str:
    """
    >>> spell_tau(0.0312), spell_tau(2.5e-7)
    ('τ = 0.0312', 'τ = 2.5 × 10⁻⁷')
    """
    if 1e-3 <= tau < 1e3:
        return f"τ = {tau:.3g}"
    digits, power = f"{tau:.2e}".split("e")
    return f"τ = {float(digits):g} × {spell_power(int(power))}"


def spell_power(power: int) -> str:
    return f"10{str(power).translate(_SUPERSCRIPTS)}"


def spell_point(point: Point) -> str:
    tau = f"{spell_tau(point.setting)}, " if point.method == "convex" else ""
    stopped = ", not converged" if point.convergence and not point.convergence.converged else ""
    return f"{tau}rank {point.rank}{stopped}"


def verdict(svd: float, convex: float) -> str:
    """Who has the lower error, and by how much.

    >>> verdict(0.2, 0.15), verdict(0.1, 0.1)
    ('Convex wins by 25%', 'It is a tie')
    """
    if math.isclose(svd, convex, rel_tol=_TIE, abs_tol=1e-12):
        return "It is a tie"
    return f"{'SVD' if svd < convex else 'Convex'} wins by {1 - min(svd, convex) / max(svd, convex):.0%}"
