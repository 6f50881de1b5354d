"""What `plot` draws for a run."""

from permlearn_core.checks import whole_number
from permlearn_core.permutations import Run
from permlearn_plots.notebook.registry import draws
from permlearn_plots.pages.trials import views
from permlearn_plots.views import Shown, own


@draws(Run, "A run, trial by trial")
def _whole(run: Run) -> Shown:
    return views.show_run(own(run))


@draws(Run, "A run, with the entries written in", "close")
def _close_up(run: Run) -> Shown:
    return views.show_close_up(own(run))


@draws(Run, "One trial, slowly", "slow")
def _slowly(run: Run, trial: int = 0) -> Shown:
    return views.show_trial(own(run), whole_number(trial, "trial", 0, len(run) - 1))
