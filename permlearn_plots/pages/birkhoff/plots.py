"""What `plot` draws for decompositions, draws, and a path through the polytope."""

from permlearn_core.checks import whole_number
from permlearn_core.permutations.birkhoff.decomposition import Decomposition
from permlearn_core.permutations.birkhoff.sampling import Draws
from permlearn_core.permutations.game.polytope import PolytopePath
from permlearn_plots.notebook.registry import Picture, draws
from permlearn_plots.pages.birkhoff import views
from permlearn_plots.pages.birkhoff.lottery import lottery_panels
from permlearn_plots.pages.birkhoff.polytope import polytope_movie
from permlearn_plots.views import own


@draws(Decomposition, "Peeling a matrix")
def _peeling(terms: Decomposition) -> Picture:
    return views.show_peeling(own(terms))


@draws(Decomposition, "One ticket of a lottery", "lottery")
def _lottery(terms: Decomposition, ticket: int = 0) -> Picture:
    return [lottery_panels(terms, whole_number(ticket, "ticket", 0, len(terms) - 1))]


@draws(dict[str, Decomposition], "Which matching?")
def _rules(peelings: dict[str, Decomposition]) -> Picture:
    return [views.rules_panels({terms.rule: terms for terms in peelings.values()})]


@draws(Draws, "Drawing from a matrix")
def _draws(drawn: Draws) -> Picture:
    return views.show_draws(own(drawn))


@draws(PolytopePath, "Inside the polytope")
def _polytope(shadow: PolytopePath) -> Picture:
    return polytope_movie(None, shadow)
