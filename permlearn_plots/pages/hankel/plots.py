"""What `plot` draws for an automaton, its Hankel block, and what SVD recovers."""

from permlearn_core import InputError
from permlearn_core.spectral import Automaton, Hankel
from permlearn_core.spectral.automata.typed import MOST_TYPED_STATES, MOST_TYPED_SYMBOLS
from permlearn_core.spectral.experiments import Recovery
from permlearn_core.spectral.experiments.basis_size import BasisTried
from permlearn_core.spectral.experiments.completeness import CutsTried
from permlearn_plots.notebook.registry import Picture, draws, shown_by
from permlearn_plots.pages.hankel import basis_sweeps, blocks, views

_MOST_CELLS = 300**2


@draws(Automaton, "A string's weight, symbol by symbol")
def _product(target: Automaton, string: str | None = None) -> Picture:
    if len(target.final) > MOST_TYPED_STATES or len(target.alphabet) > MOST_TYPED_SYMBOLS:
        raise InputError(f"At most {MOST_TYPED_STATES} states and {MOST_TYPED_SYMBOLS} symbols can be drawn.")
    return shown_by(views.product, {"target": target}, string=string)


@draws(Hankel, "A Hankel block")
def _block(hankel: Hankel) -> Picture:
    if hankel.H.size > _MOST_CELLS:
        raise InputError(f"At most {_MOST_CELLS:,} cells can be drawn, not {hankel.H.size:,}.")
    return [[blocks.block_panel("block", "H", hankel, "%{customdata[0]}: %{z:.4g}")]]


@draws(Recovery, "The Hankel block, as the sample grows")
def _samples(recovery: Recovery, mark: str = "") -> Picture:
    return shown_by(views.block, _given(recovery), mark=mark)


@draws(Recovery, "What SVD learns at each rank", "rank")
def _ranks(recovery: Recovery, size: int | None = None) -> Picture:
    return shown_by(views.rank, _given(recovery), size=size)


@draws(Recovery, "What SVD learns as the basis grows", "basis")
def _bases(recovery: Recovery) -> Picture:
    return shown_by(views.basis, _given(recovery))


@draws(list[CutsTried], "Bases from random cuts")
def _cuts(results: list[CutsTried]) -> Picture:
    return [[basis_sweeps.cuts_panel(results)]]


@draws(list[BasisTried], "How large a basis?")
def _tradeoff(results: list[BasisTried]) -> Picture:
    return [[basis_sweeps.tradeoff_panel(results)]]


def _given(recovery: Recovery) -> dict[str, object]:
    return {"target": recovery.target, "recovery": recovery}
