"""A folder for each page, with its views and their figures."""

from permlearn_plots.pages.balancing import views as balancing
from permlearn_plots.pages.birkhoff import views as birkhoff
from permlearn_plots.pages.hankel import views as hankel
from permlearn_plots.pages.home import views as home
from permlearn_plots.pages.reference import views as reference
from permlearn_plots.pages.regret import views as regret
from permlearn_plots.pages.svd_vs_convex import views as svd_vs_convex
from permlearn_plots.pages.trials import views as trials
from permlearn_plots.pages.your_rankings import views as your_rankings
from permlearn_plots.pages.your_sequences import views as your_sequences
from permlearn_plots.views import Page

MENU: dict[str, dict[str, Page]] = {
    "": {"home": home.PAGE, "reference": reference.PAGE},
    "Permutations": {
        "trials": trials.PAGE,
        "balancing": balancing.PAGE,
        "birkhoff": birkhoff.PAGE,
        "regret": regret.PAGE,
        "your_rankings": your_rankings.PAGE,
    },
    "Spectral": {
        "hankel": hankel.PAGE,
        "svd_vs_convex": svd_vs_convex.PAGE,
        "your_sequences": your_sequences.PAGE,
    },
}
PAGES = {name: page for section in MENU.values() for name, page in section.items()}
"""By their paths."""
