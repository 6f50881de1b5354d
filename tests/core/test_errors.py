import pickle

import numpy as np
import pytest

from permlearn_core import InputError, checks
from permlearn_core.errors import Positions


def test_positions_count_from_one_on_screen_even_after_crossing_processes():
    error = pickle.loads(pickle.dumps(InputError("Blocked by ", Positions("row", [0, 1, 4]), ".")))
    assert (str(error), error.on_screen) == ("Blocked by rows 0, 1 and 4.", "Blocked by rows 1, 2 and 5.")


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([[1, np.nan]], r"NaN at \(0, 1\)"),
        ([[np.inf]], "infinite"),
        ([1], "shape"),
        ([[1], [1, 2]], "equal length"),
        ([[1j]], "real"),
    ],
)
def test_a_bad_array_is_refused_with_its_cause(values, cause):
    with pytest.raises(InputError, match=cause):
        checks.finite_array(values, "The matrix", 2)
