"""The bytes that carry figures and a window of frames to the browser. `wire.js` reads them.

A message is the length of a JSON header (4 bytes, little-endian), the header, and a block of 32-bit floats
that the header's arrays point into.
"""

import hashlib
import json
import math
import struct
import time
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from permlearn_plots.player.movie import Frame, HoverLayers, Logs, Movie, Panel

WINDOW_BYTES = 8 * 2**20
WINDOW_FRAMES = 1_000


@dataclass(frozen=True)
class Window:
    """Some frames in a row, ready to send: their JSON, and the floats that it points into."""

    count: int = 0
    frames: str = "[]"
    floats: bytes = b""


def still_header(rows: Sequence[Sequence[Panel]], key: Hashable = None) -> dict[str, object]:
    described = [
        [vars(each) | {"figure": each.figure.to_json(validate=False)} for each in row] for row in rows
    ]
    return {"id": fingerprint(key, described), "rows": described, "count": 0}


def movie_header(movie: Movie) -> dict[str, object]:
    playing = {"count": movie.count, "label": movie.label, "speed": movie.speed}
    return still_header(movie.rows, (movie.key, movie.count)) | playing


def window_of(frames: Iterable[Frame], seconds: float = math.inf) -> Window:
    """As many of `frames` as fit in a window and can be made in `seconds`: one at least."""
    block = _Block()
    encoded = []
    deadline = time.monotonic() + seconds
    for frame in frames:
        encoded.append(block.encode(vars(frame)))
        if block.size >= WINDOW_BYTES or len(encoded) >= WINDOW_FRAMES or time.monotonic() >= deadline:
            break
    return Window(len(encoded), _json(encoded), b"".join(block.offsets))


def pack(header: Mapping[str, object], window: Window | None = None) -> bytes:
    window = window or Window()
    text = f'{{"frames":{window.frames},{_json(header)[1:]}'.encode()
    return b"".join([struct.pack("<I", len(text)), text, window.floats])


def fingerprint(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=16).hexdigest()


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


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
            case HoverLayers():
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
