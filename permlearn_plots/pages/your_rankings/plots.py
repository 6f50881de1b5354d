"""What `plot` draws for rankings, and the findings in them. `shown` is how many items the figures have."""

from collections.abc import Sequence

from permlearn_core.checks import one_of, whole_number
from permlearn_core.permutations import Camps, Changes, Consensus, Contest, Forecast, Groups, Losses, Rankings
from permlearn_plots.notebook.registry import Picture, draws, shown_by
from permlearn_plots.pages.your_rankings import camps, changes, inputs, learners, order, upcoming, views
from permlearn_plots.views import Shown


@draws(Rankings, "The order")
def _rankings(rankings: Rankings, shown: int | None = None) -> Picture:
    return shown_by(order.order, {"rankings": rankings}, shown=shown)


@draws(Losses, "Mean losses")
def _losses(losses: Losses, shown: int | None = None) -> Picture:
    return shown_by(views.order_of_losses, {"rankings": losses}, shown=shown)


@draws(Consensus, "The order")
def _order(found: Consensus, shown: int | None = None) -> Picture:
    return shown_by(order.order, {"rankings": found.rankings, "found": found}, shown=shown)


@draws(Camps, "Camps")
def _camps(found: Camps, by: str | None = None, seed: int = 0, shown: int | None = None) -> Picture:
    columns = list(camps.group_counts(found.rankings))
    number = None if by is None else columns.index(one_of(by, "by", columns)) + 1
    return shown_by(
        camps.camps, {"rankings": found.rankings, "camps": found}, by=number, seed=seed, shown=shown
    )


@draws(Groups, "Groups")
def _groups(groups: Groups, shown: int = inputs.USUALLY_SHOWN) -> Picture:
    return Shown(camps.show_groups(groups, whole_number(shown, "shown", 2)))


@draws(Changes, "Changes")
def _changes(found: Changes, follow: Sequence[str] = (), shown: int | None = None) -> Picture:
    given = {"rankings": found.rankings, "changes": found}
    return shown_by(changes.changes, given, follow=_picked(follow, found.rankings), shown=shown)


@draws(Forecast, "The next trial")
def _forecast(ahead: Forecast, entrants: Sequence[str] = (), shown: int | None = None) -> Picture:
    given = {"rankings": ahead.rankings, "ahead": ahead}
    return shown_by(upcoming.upcoming, given, entrants=_picked(entrants, ahead.rankings), shown=shown)


@draws(Contest, "The learners' contest")
def _contest(played: Contest, bet: str | None = None, shown: int | None = None) -> Picture:
    return shown_by(learners.learners, {"rankings": played.losses, "played": played}, bet=bet, shown=shown)


def _picked(items: Sequence[str], rankings: Rankings) -> str | None:
    """As a link has them: by their numbers in the sorted names."""
    names = sorted(rankings.items)
    return ",".join(str(names.index(one_of(item, "Each item", names)) + 1) for item in items) or None
