import pytest

from tests.core.fuzzing import fuzz, targets


@pytest.mark.parametrize("target", targets())
def test_a_damaged_file_is_read_or_refused(target):
    ends = fuzz(target, rounds=250)
    assert ends["read"] > 0
    assert ends["refused"] > 0
