import io

import numpy as np
import pytest
from scipy.io import mmwrite
from scipy.sparse import coo_array

from permlearn_core import InputError
from permlearn_core.permutations import read_matrix
from tests.core.tables.saved import saved_somehow, typed

MARKET = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize("seed", range(20))
def test_matrices_round_trip(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 7))
    matrix = (rng.random((n, n)) * (rng.random((n, n)) < 0.7)).round(4)
    matrix = np.maximum(matrix, matrix.T) if seed % 3 == 0 else matrix
    array, market = io.BytesIO(), io.BytesIO()
    np.save(array, matrix)
    mmwrite(market, coo_array(matrix) if seed % 2 else matrix)
    for file in (array, market, saved_somehow(matrix.tolist(), rng)):
        file.seek(0)
        np.testing.assert_array_equal(read_matrix(file), matrix)


@pytest.mark.parametrize(
    "text",
    [
        "1/2 1/4\n 1   2 ",
        "[[0.5, 0.25], [1, 2]]",
        "[[0.5  0.25]\n [1.   2.  ]]",
        "[1/2 1/4; 1 2]",
        "0,5;0,25\n1;2",
        "0,5 0,25\n1 2",
        "Weights\n,left,right\nA,50%,25%\nB,1,2",
        "item,x,y\nA,0.5,0.25\nB,1,2\nTotal,1.5,2.25",
        ",x,y,Total\nA,0.5,0.25,0.75\nB,1,2,3\nTotal,1.5,2.25,3.75",
        '"","V1","V2"\n"1",0.5,0.25\n"2",1,2',
        ",Rank 1,Rank 2\nA,0.5,0.25\nB,1,2",
        "left,right\n0.5,0.25\n1,2",
        ",0,1\n0,0.5,0.25\n1,1,2",
        "0.5 0.25;\n1 2;",
        "0.5, 0.25;\n1, 2;\n",
        "[0.5 0.25\n 1 2];",
        "[0.5, 0.25],\n[1, 2],",
        "A = np.array([[0.5, 0.25],\n   [1, 2]])",
        "((0.5, 0.25), (1, 2))",
        "0.5 0.25 / 1 2",
        "# weights\n0.5 0.25\n1 2",
        "item,1,2\nA,0.5,0.25\nB,1,2",
    ],
)
def test_matrices_as_people_type_them(text):
    assert read_matrix(typed(text)).tolist() == [[0.5, 0.25], [1, 2]]


def test_signs_are_dropped_only_on_request():
    assert read_matrix(typed("-1 2\n3 4"))[0, 0] == -1
    assert read_matrix(typed("-1 2\n3 4"), absolute=True)[0, 0] == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2\n3 x", "Line 2, column 2, holds “x”"),
        ("x 2\n3 4", "Line 1, column 1, holds “x”"),
        ("1 2\n3", "Line 2, column 2, is blank"),
        ("1\n2 3\n4 5", "Line 1, column 2, is blank"),
        ("1 2 3\n4 5 6", "square"),
        ("a b", "no numbers"),
        (MARKET + "900000 900000 1\n1 1 1", "from 1 to 3,000"),
        (MARKET + "2 2 999999999999\n1 1 1", "1 of 999,999,999,999 values"),
        (MARKET + "2 2 1\n1 1 0,5", "Line 3 is not an entry"),
        (MARKET + "2 2 1\n3 1 1", "cannot be read"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_matrix(typed(text))
