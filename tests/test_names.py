import ast
import re
from collections import Counter
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PUBLIC = [
    "permlearn_core",
    "permlearn_core.permutations",
    "permlearn_core.spectral",
    "permlearn_core.spectral.experiments",
    "permlearn_core.tables",
    "permlearn_plots",
]


@pytest.mark.parametrize("package", PUBLIC)
def test_the_manual_explains_every_exported_name(package):
    manual = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    in_code = set(re.findall(r"\w+", " ".join(re.findall(r"`+([^`]+)`+", manual))))
    assert set(import_module(package).__all__) - in_code == set()


@pytest.mark.parametrize("package", PUBLIC)
def test_no_exported_function_hides_a_module(package):
    module = import_module(package)
    beside = {path.stem for path in Path(module.__file__).parent.iterdir()}
    assert [name for name in beside & set(module.__all__) if callable(getattr(module, name))] == []


def test_no_two_classes_share_a_name():
    trees = (ast.parse(path.read_text(encoding="utf-8")) for path in ROOT.glob("permlearn_*/**/*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and not name.startswith("_")] == []
