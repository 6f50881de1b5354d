"""The bytes that carry figures and a window of frames to the browser. `wire.js` reads them.

A message is the length of a JSON header (4 bytes, little-endian), the header, and a block of 32-bit floats
that the header's arrays point into.
"""

import hashlib
import json
import math
import struct
import time
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from permlearn_ui.player.movie import Cells, Frame, Logs, Movie, Panel

WINDOW_BYTES = 8 * 2**20
WINDOW_FRAMES = 1_000


def describe(rows: Sequence[Sequence[Panel]]) -> list[list[dict[str, object]]]:
    """The panels as JSON values."""
    return [[vars(panel) | {"figure": panel.figure.to_json(validate=False)} for panel in row] for row in rows]


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=12).hexdigest()


def movie_header(movie: Movie) -> dict[str, object]:
    rows = describe(movie.rows)
    identity = fingerprint(movie.key, movie.count, rows)
    return {"id": identity, "rows": rows, "count": movie.count, "label": movie.label, "speed": movie.speed}


def header_of(message: bytes) -> Any:
    (length,) = struct.unpack_from("<I", message)
    return json.loads(message[4 : 4 + length])


def pack(header: Mapping[str, object], frames: Iterable[Frame] = (), seconds: float = math.inf) -> bytes:
    """A message with as many of `frames` as fit in a window and can be made in `seconds`: one at least."""
    block = _Block()
    window = []
    deadline = time.monotonic() + seconds
    for frame in frames:
        window.append(block.encode(vars(frame)))
        if block.size >= WINDOW_BYTES or len(window) >= WINDOW_FRAMES or time.monotonic() >= deadline:
            break
    text = json.dumps({**header, "frames": window}, separators=(",", ":")).encode()
    return b"".join([struct.pack("<I", len(text)), text, *block.offsets])


class _Block:
    """The floats of a message. Equal arrays are stored once."""

    def __init__(self) -> None:
        self.offsets: dict[bytes, int] = {}
        self.size = 0

    def encode(self, value: object) -> object:
        match value:
            case str():
                return value
            case float():
                return value if math.isfinite(value) else None
            case np.ndarray() if value.dtype.kind in "biuf" and value.ndim:
                return {"$floats": self._store(value), "shape": value.shape}
            case np.ndarray() | np.generic():
                return self.encode(value.tolist())
            case Logs():
                return {"$logs": self.encode(np.asarray(value.values))}
            case Cells():
                layers = (layer if isinstance(layer, Logs) else np.asarray(layer) for layer in value.layers)
                return {"$cells": [self.encode(layer) for layer in layers]}
            case Mapping():
                return {key: self.encode(item) for key, item in value.items()}
            case list() | tuple():
                return [self.encode(item) for item in value]
        return value

    def _store(self, array: np.ndarray) -> int:
        with np.errstate(over="ignore"):
            floats = array.astype("<f4").tobytes()
        offset = self.offsets.setdefault(floats, self.size // 4)
        if offset == self.size // 4:
            self.size += len(floats)
        return offset
