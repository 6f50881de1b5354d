"""Saved models: old files still load, and a damaged one gives an `InputError` and nothing worse."""

import base64
import io
import json
from pathlib import Path

import numpy as np
import pytest

from permlearn_core import InputError, spectral

SAVED = Path(__file__).parent / "saved"
KINDS = ["hidden", "ngram", "spectral", "mixture"]
JUNK = [None, True, -1, 10**400, float("nan"), "", "é", [], {}, [[]], [10**12, 10**12]]


def load(document):
    return spectral.load_model(io.BytesIO(json.dumps(document).encode()))


def saved(kind):
    return json.loads((SAVED / f"{kind}-1.json").read_text())


def slots(node):
    """Every (container, key) of a JSON document."""
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


def refused_or_sound(document):
    try:
        model = load(document)
    except InputError:
        return True
    strings = [*spectral.strings_up_to(model.alphabet, 2), model.alphabet * 20]
    assert (model.log_probability(strings) <= 0).all()
    assert np.isfinite(model.evaluate(strings).perplexity)
    assert model.next_symbol(model.alphabet).sum() == pytest.approx(1)
    return False


@pytest.mark.parametrize(
    ("kind", "after_a"),
    [
        ("hidden", [0.2, 0.425, 0.375]),
        ("ngram", [0.181867, 0.501867, 0.316267]),
        ("spectral", [0, 0.75, 0.25]),
        ("mixture", [0.145467, 0.525467, 0.329067]),
    ],
)
def test_version_1_files_predict_what_they_did(kind, after_a):
    model = spectral.load_model(SAVED / f"{kind}-1.json")
    np.testing.assert_allclose(model.next_symbol("a"), after_a, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
def test_junk_in_any_field_is_refused(kind):
    document = saved(kind)
    for container, key in list(slots(document)):
        kept = container[key]
        for junk in JUNK:
            container[key] = junk
            renames_a_symbol = container is document["alphabet"] and isinstance(junk, str)
            assert refused_or_sound(document) != renames_a_symbol, (key, junk)
        container[key] = kept


@pytest.mark.parametrize("kind", KINDS[:3])
def test_altered_numbers_are_refused_or_still_give_a_distribution(kind):
    document, outcomes = saved(kind), []
    for array in [container for container, key in slots(document) if key == "data"]:
        kept = array["data"]
        values = np.frombuffer(base64.b64decode(kept), array["dtype"])
        floats = [0, -1, 1e-320, 1e-150, 1e49, 1e308, np.inf, np.nan]
        for value in floats if array["dtype"] == "<f8" else [-1, 0, 2**31 - 1]:
            for where in (0, -1, slice(None)):
                altered = values.copy()
                altered[where] = value
                array["data"] = base64.b64encode(altered.tobytes()).decode()
                outcomes.append(refused_or_sound(document))
        array["data"] = kept
    assert any(outcomes)


@pytest.mark.parametrize(
    "data", [b"", b"\x80\x04K\x01.", b"[" * 100_000, b"[]", b'{"format": "perml', b"9" * 5_000]
)
def test_other_files_are_refused(data):
    with pytest.raises(InputError, match="not a saved model"):
        spectral.load_model(io.BytesIO(data))


def test_a_failed_save_leaves_the_old_file_whole(tmp_path):
    resource, model = pytest.importorskip("resource"), spectral.load_model(SAVED / "mixture-1.json")
    model.save(path := tmp_path / "model.json")
    good, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (500, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            model.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (good, [path])


def test_saving_keeps_a_link_and_the_files_permissions(tmp_path):
    (path := tmp_path / "model.json").touch(0o600)
    (link := tmp_path / "latest.json").symlink_to(path)
    spectral.learn_ngram(["ab"], 2).save(link)
    assert (link.is_symlink(), path.stat().st_mode & 0o777, spectral.load_model(path).order) == (
        True,
        0o600,
        2,
    )


@pytest.mark.parametrize(("symbols", "states", "message"), [(20, 500, "at most 50"), (1_001, 1, "alphabet")])
def test_a_model_that_could_not_be_loaded_is_not_written(tmp_path, symbols, states, message):
    alphabet = tuple(map(str, range(symbols)))
    model = spectral.HiddenStateModel.random(alphabet, states, np.random.default_rng(0), by_symbol=True)
    with pytest.raises(InputError, match=message):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())


def test_messages_name_the_fault(tmp_path):
    with pytest.raises(InputError, match="version 2"):
        load(saved("hidden") | {"version": 2})
    with pytest.raises(InputError, match="alphabet"):
        load(saved("hidden") | {"alphabet": ["a", "a"]})
    with pytest.raises(InputError, match="initial"):
        load(saved("hidden") | {"initial": {"shape": [10**12], "dtype": "<f8", "data": ""}})
    with pytest.raises(InputError, match="kind"):
        load(saved("mixture") | {"components": [saved("mixture")] * 3})
    with pytest.raises(InputError, match="cannot be opened"):
        spectral.load_model(tmp_path / "absent.json")
