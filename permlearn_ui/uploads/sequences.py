"""A visitor's sequences, test file and saved model: the upload boxes, the previews and their corrections."""

from collections.abc import Sequence
from functools import cache

import streamlit as st

from permlearn_core import spectral
from permlearn_core.spectral import Model, Sample
from permlearn_core.spectral.readers.formats import CONLLU_FIELDS
from permlearn_core.spectral.readers.sequences import LAYOUTS, SPLITS, TABLE_LAYOUTS
from permlearn_core.tables import Reading
from permlearn_core.tables.files import File
from permlearn_plots.inputs.files import Options, call_code, read_training
from permlearn_ui.shell.widgets import Widgets
from permlearn_ui.uploads.corrections import Corrections, control_row, preview
from permlearn_ui.uploads.intake import Intake, offer_to_forget, say_if_unread, upload_row

TEMPLATE = """home search item cart
home item item
search item cart pay
home search search item
home item cart pay
"""

_FORMATS = (
    "A sequence on each line; CSV or xlsx with a row for each event or for each sequence; PAutomaC, SPiCe, "
    "CoNLL-U or FASTA. It stays in this session's memory."
)


def take_sequences(_: Widgets) -> None:
    """Read the newest files, and show how they were understood."""
    sample: Intake[Sample] = Intake.named("sequences")
    test: Intake[Sample] = Intake.named("test")
    model: Intake[Model] = Intake.named("model")
    with upload_row():
        sample.upload_box("Sequences", TEMPLATE, _FORMATS, "txt")
        with st.expander("A test file or a saved model", key="more-files"):
            meaning = (
                "It takes the place of the split, and is read like the sequences where its type is theirs."
            )
            test.upload_box("Test sequences", TEMPLATE, meaning, "txt")
            model.upload_box("Saved model", _model_template(), "The JSON file from Save this model.", "json")
    with st.sidebar, st.container():
        sample.paste_box("home search cart\nhome cart")
        offer_to_forget()
    with st.container():
        loaded = sample.read(read_training)
        _preview(sample, "Check or correct how it was read")
        if loaded:
            known = loaded.reading
            test.read(
                _read_test, loaded.source.value.suffix, loaded.options, known.options, known.value.alphabet
            )
        else:
            test.read(_read_lone_test)
        _preview(test, "Check or correct how the test file was read")
        model.read(_read_model)
        model.show_fault()
        say_if_unread(sample)


@cache
def _model_template() -> str:
    return spectral.learn_ngram(map(str.split, TEMPLATE.splitlines()), order=2).to_json()


def _read_with_alphabet(file: File, options: Options, keep: Sequence[str]) -> tuple[Reading[Sample], str]:
    reading = spectral.inspect_sequences(file, **{**options, "keep": keep})
    if reading.value.pooled:
        options = {**options, "keep": _TrainingAlphabet()}
    return reading, call_code("test = spectral.read_sequences", file, options)


class _TrainingAlphabet:
    """Stands in the snippet for a list of up to a thousand symbols."""

    def __repr__(self) -> str:
        return "sample.alphabet"


def _read_test(
    file: File, options: Options, suffix: str, chosen: Options, inferred: Options, known: Sequence[str]
) -> tuple[Reading[Sample], str]:
    """Like the training file, which the rest describe: alone, one-word lines would be read as characters."""
    if file.suffix != suffix or "layout" in options:
        return _read_with_alphabet(file, options, known)
    inferred = {name: value for name, value in inferred.items() if name in ("layout", "split")}
    chosen = {name: value for name, value in chosen.items() if name not in ("where", "sheet")}
    return _read_with_alphabet(file, {**inferred, **chosen, **options}, known)


def _read_lone_test(file: File, options: Options) -> tuple[Reading[Sample], str]:
    reading = spectral.inspect_sequences(file, **options)
    return reading, call_code("test = spectral.read_sequences", file, options)


def _read_model(file: File, options: Options) -> tuple[Reading[Model], str]:
    return Reading(spectral.load_model(file), "", options), call_code(
        "model = spectral.load_model", file, options
    )


def _preview(intake: Intake[Sample], label: str) -> None:
    if intake.source:
        with preview(intake, label) as corrections:
            _correct(corrections)


def _correct(fix: Corrections) -> None:
    layout = fix.understood.get("layout")
    table = fix.table if layout in (None, *TABLE_LAYOUTS) else None
    with control_row():
        fix.pick("layout", "Layout", LAYOUTS)
        if layout == "conllu":
            fix.pick("field", "Field", list(CONLLU_FIELDS))
        if layout == "lines" or "split" in fix.understood:
            fix.pick(
                "split", "Symbols", {split: split if split[1:] else f"between {split}" for split in SPLITS}
            )
        if layout == "lines":
            fix.pick("verbatim", "Comments and labels", {False: "Skip", True: "Keep as symbols"}, "Skip")
        if table:
            fix.row_filter(table)
    with control_row():
        if table and layout == "wide":
            fix.column_range(table.names)
            fix.pick("count", "Times given", table.names)
        elif table:
            fix.pick_many("id", "Sequence id", table.names, "All in one")
            fix.pick_many("time", "Time", table.names, "The file's order")
            fix.pick("symbol", "Symbol", table.names)
            fix.pick("until", "Until", table.names, "No spells")
        if table:
            fix.pick("weight", "Weight", table.names)
    if sample := fix.data:
        with control_row():
            fix.rename([symbol for symbol in sample.alphabet if symbol != spectral.RARE], "symbol")
    with control_row():
        fix.file_format(table, is_table=layout in (None, *TABLE_LAYOUTS))
