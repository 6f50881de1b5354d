"""The SVD method, with its rank chosen on held-out data."""

from permlearn_core.errors import InputError
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.fitting.methods.marked import Relearned, fit_marked, most_states
from permlearn_core.spectral.fitting.selection import Fit, Study, scan
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.solvers.svd import SvdMethod, learn_svd

BASIS_SIZES = (30, 100, 300, 800)
_RANKS = (*range(1, 24), *range(24, 40, 2), *range(40, 64, 4), *range(64, 121, 8))


def fit_svd(study: Study, sizes: tuple[int, ...] = BASIS_SIZES) -> Fit:
    if study.fixed and study.fixed > (most := most_states(study.alphabet)):
        raise InputError(f"With this many symbols, rank may be at most {most}, not {study.fixed}.")
    return fit_marked(study, "svd", "rank", sizes, _scan_ranks, _relearn)


def _scan_ranks(study: Study, hankel: Hankel) -> tuple[dict[float, float], Automaton] | None:
    """The held-out perplexity at each rank, and the best automaton. None if a fixed rank is out of reach."""
    most = min(hankel.basis.most_rank, most_states(study.alphabet))
    ranks = [rank for rank in ([int(study.fixed)] if study.fixed else _RANKS) if rank <= most]
    if not ranks:
        return None
    method = SvdMethod(hankel, ranks[-1])

    def score(rank: float) -> float:
        study.report(rank / method.most_rank)
        return study.perplexity(SpectralModel.from_marked(method.automaton(int(rank))))

    scores = scan(ranks, score, patience=8)
    return scores, method.automaton(int(min(scores, key=scores.__getitem__)))


def _relearn(study: Study, hankel: Hankel, best: float) -> Relearned:
    # Cuts add starts to the training part, so the whole of a tiny sample can have fewer substrings.
    rank = min(int(best), hankel.basis.most_rank)
    return Relearned(learn_svd(hankel, rank), {"rank": rank})
