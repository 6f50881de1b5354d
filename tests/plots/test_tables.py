import csv
import io

import pandas as pd

from permlearn_plots.exports.tables import to_csv


def test_text_cannot_become_a_formula_and_numbers_stay_numbers():
    table = pd.DataFrame({"=name": ["=1+1", " @cmd", "-x", "NA", "007", "Café"], "loss": [-1.5] * 6})
    header, *rows = csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig")))
    assert header == ["'=name", "loss"]
    assert [name for name, _ in rows] == ["'=1+1", "' @cmd", "'-x", "NA", "007", "Café"]
    assert {loss for _, loss in rows} == {"-1.5"}
