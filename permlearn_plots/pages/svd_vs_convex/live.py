"""Press play, and the sample grows: the Hankel block, its spectrum and both errors move together."""

from collections.abc import Hashable, Iterator, Sequence

import numpy as np
import pandas as pd

from permlearn_core.spectral import Hankel, experiments, spell
from permlearn_core.spectral.experiments import Comparison
from permlearn_core.spectral.experiments.growth import SampleTried, sample_sizes
from permlearn_plots.drawing.matrices import heatmap, item_axis
from permlearn_plots.drawing.style import GREY, PURPLE, axis, colour_of, dots, figure, line, log_axis
from permlearn_plots.pages.svd_vs_convex.contests import marker_of
from permlearn_plots.pages.svd_vs_convex.problems import choose_problem, describe_measure
from permlearn_plots.pages.svd_vs_convex.wording import NAMES, spell_point, verdict
from permlearn_plots.player import Frame, Movie, Panel
from permlearn_plots.text import for_plotly
from permlearn_plots.views import Part, Player, Settings, Shown, derive, growing

_MOST_DRAWN, _MOST_VALUES = 16, 20
_DECADES = 4
_HEIGHT = 350
_METHODS = ("svd", "convex")
_CAPTION = (
    "Press play to add strings. As the counts settle, the singular values that are only noise sink, and both "
    "errors fall. At every size, each method has its best setting."
)
_CODE = 'print(f"SVD {steps[frame].svd.score.error:.4g}, convex {steps[frame].convex.score.error:.4g}")'


def live(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    code = "steps = list(experiments.growing_sample(comparison))"
    grown = derive(experiments.growing_sample, problem, code=code, label="Learning from more and more")
    steps = growing(grown)
    parts: list[Part] = [
        Player(sample_movie(grown.key, problem.value, steps), "grown", _CODE),
        describe_measure(problem.value),
    ]

    def table() -> pd.DataFrame:
        return pd.DataFrame(
            {"strings": step.size} | point.row() for step in steps for point in (step.svd, step.convex)
        )

    return Shown(parts, grown.code, {"Models": table}, caption=_CAPTION, plot="comparison, 'live'")


def sample_movie(key: Hashable, comparison: Comparison, steps: Sequence[SampleTried]) -> Movie:
    """A frame for each of `steps`, which may be unfinished. The axes suit the whole sample."""
    measure, sizes = comparison.judge.measure, [step.size for step in steps]
    errors = {method: np.array([getattr(step, method).score.error for step in steps]) for method in _METHODS}

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for place, step in enumerate(steps[start:stop], start):
            so_far, counts = np.arange(len(steps)) <= place, _corner(step.hankel.counts)
            changes = {
                "block": {
                    "data[0].z": _shades(step.hankel),
                    "data[0].text": np.char.mod("%d", counts).tolist(),
                },
                "spectrum": {"data[1].y": _spectrum(step.hankel)},
                "errors": {
                    f"data[{trace}].y": np.where(so_far, own, np.nan)
                    for trace, own in enumerate(errors.values())
                },
            }
            readouts = {
                f"{measure}: SVD": f"{step.svd.score.error:.4g}",
                "SVD's best": spell_point(step.svd),
                f"{measure}: convex": f"{step.convex.score.error:.4g}",
                "Convex's best": spell_point(step.convex),
                "At this size": verdict(step.svd.score.error, step.convex.score.error),
            }
            yield Frame(f"{step.size:,} strings", changes, readouts=readouts)

    every = np.clip(np.concatenate(list(errors.values())), 1e-9, 1e9)
    curves = figure(
        *(
            line(sizes, own, NAMES[method], colour_of(method), mode="lines+markers", marker=marker_of(method))
            | {"hovertemplate": "%{x:,} strings: %{y:.4g}"}
            for method, own in errors.items()
        ),
        xaxis=log_axis("Strings in the sample", sizes[0] / 1.3, sample_sizes(comparison)[-1] * 1.3),
        yaxis=log_axis(measure, every.min() / 1.2, every.max() * 1.2),
    )
    row = [
        _block_panel(comparison.hankel),
        _spectrum_panel(comparison.hankel, steps),
        Panel("errors", "Both errors", curves, _HEIGHT),
    ]
    return Movie((key, len(steps)), [row], len(steps), frames, "Sample size", min(3, len(steps) - 1), speed=2)


def _corner(cells: np.ndarray) -> np.ndarray:
    return cells[:_MOST_DRAWN, :_MOST_DRAWN]


def _shades(hankel: Hankel) -> np.ndarray:
    """Frequencies on a log scale, so that a rare string shows. One that is not yet seen is left blank."""
    shares = _corner(hankel.counts) / (hankel.size or 1)
    return np.log10(np.where(shares > 0, shares, np.nan))


def _block_panel(whole: Hankel) -> Panel:
    prefixes, suffixes = (side[:_MOST_DRAWN] for side in (whole.basis.prefixes, whole.basis.suffixes))
    names = [[for_plotly(spell(prefix + suffix)) for suffix in suffixes] for prefix in prefixes]
    top = float(np.nanmax(np.append(_shades(whole), -_DECADES)))
    colours = {
        "colorscale": [[0, "#e3eef7"], [0.5, "#5fa5d2"], [1, "#062a57"]],
        "zmin": top - _DECADES,
        "zmax": top,
    }
    hover = "<b>%{customdata}</b> was counted %{text} times<extra></extra>"
    drawn = figure(
        heatmap(colours, xgap=1, ygap=1, hoverongaps=False, customdata=names, hovertemplate=hover),
        xaxis=item_axis(list(map(spell, suffixes)), **axis("Suffix"), range=[0.5, len(suffixes) + 0.5]),
        yaxis=item_axis(list(map(spell, prefixes)), **axis("Prefix")),
    )
    part = "A corner of H" if max(whole.H.shape) > _MOST_DRAWN else "The Hankel block H"
    return Panel("block", f"{part}: darker is commoner", drawn, _HEIGHT)


def _spectrum(hankel: Hankel) -> np.ndarray:
    """As shares of the largest, since scaled blocks of different samples differ in size."""
    values = hankel.singular_values[:_MOST_VALUES]
    return np.where(np.arange(len(values)) < hankel.rank, values / (values[0] or 1), np.nan)


def _spectrum_panel(whole: Hankel, steps: Sequence[SampleTried]) -> Panel:
    final = _spectrum(whole)
    places, hover = np.arange(1, len(final) + 1), {"hovertemplate": "no. %{x}: %{y:.3g}"}
    least = np.nanmin(np.concatenate([[1], final, *(_spectrum(step.hankel) for step in steps)]))
    drawn = figure(
        dots(
            places,
            final,
            f"With all {whole.size:,}",
            {"color": GREY, "size": 12, "symbol": "circle-open"},
            **hover,
        ),
        dots(places, final, "Now", {"color": PURPLE, "size": 8}, **hover),
        xaxis=axis(
            "Place; zeros are not drawn",
            type="linear",
            range=[0.3, len(final) + 0.7],
            dtick=-(-len(final) // 7),
        ),
        yaxis=log_axis("Share of the largest", least / 1.5, 1.5),
    )
    return Panel("spectrum", "Singular values of H", drawn, _HEIGHT)
