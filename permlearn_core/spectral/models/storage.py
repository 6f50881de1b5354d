"""Reading a saved model back."""

import json

from permlearn_core.errors import InputError
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.models.mixture import COMPONENT_KINDS, Mixture
from permlearn_core.spectral.models.records import FORMAT, VERSION, Record
from permlearn_core.tables.files import FileSource, open_file

_KINDS: dict[str, type[Model]] = {**COMPONENT_KINDS, Mixture.kind: Mixture}


def load_model(source: FileSource) -> Model:
    """The model that `Model.save` wrote, from a path or a file object. Any fault is an `InputError`.

    >>> import io
    >>> from permlearn_core.spectral import learn_ngram
    >>> load_model(io.BytesIO(learn_ngram(["ab", "b"], order=2).to_json().encode()))
    <NgramModel: order 2, 2 symbols>
    """
    data = open_file(source).data
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError):
        raise InputError("This is not a saved model: it is not JSON, or it is cut short.") from None
    if not isinstance(fields, dict) or fields.get("format") != FORMAT:
        raise InputError(f'This is not a saved model: it lacks "format": "{FORMAT}".')
    if type(version := fields.get("version")) is not int or version != VERSION:
        raise InputError(
            f"The model file has version {version!r:.20}, and this PermLearn reads version {VERSION}. "
            "Upgrade PermLearn."
        )
    record = Record(fields)
    return record.choice("kind", _KINDS).from_record(record, record.alphabet())
