import numpy as np
import pytest

from permlearn_plots.text import short_names


@pytest.mark.parametrize("most", [6, 12, 24])
def test_short_names_fit_and_stay_as_different_as_they_were(most):
    rng = np.random.default_rng(most)
    names = ["/".join(rng.choice(["shop", "products", "a", "b"], size)) for size in rng.integers(1, 9, 300)]
    short = short_names(names, most)
    assert max(map(len, short)) <= most
    assert len(set(short)) == len(set(names)) == len(set(zip(names, short, strict=True)))
    assert all(name == shown for name, shown in zip(names, short, strict=True) if len(name) <= most)
