import json
import struct

import numpy as np

from permlearn_plots.player import Frame, HoverLayers, Logs, wire


def unpack(message):
    (length,) = struct.unpack_from("<I", message)
    return json.loads(message[4 : 4 + length]), np.frombuffer(message[4 + length :], "<f4")


def read(reference, floats):
    return floats[reference["$floats"] :][: np.prod(reference["shape"])].reshape(reference["shape"])


def packed(arrays, **limits):
    frames = (Frame("", {"panel": {"data[0].z": array}}) for array in arrays)
    return wire.pack({"id": 1}, wire.window_of(frames, **limits))


def test_arrays_survive_the_trip_and_equal_ones_travel_once():
    first, second = np.arange(6.0).reshape(2, 3), np.array([1.5, np.nan])
    sent = [first, second, second, first.copy(), first.T]
    header, floats = unpack(packed(sent))
    for frame, array in zip(header["frames"], sent, strict=True):
        np.testing.assert_array_equal(read(frame["changes"]["panel"]["data[0].z"], floats), array)
    assert len(floats) == 6 + 2 + 6


def test_hover_layers_keep_names_and_logarithms():
    header, floats = unpack(packed([HoverLayers([[["tea"]], Logs([[-2000.0]])])]))
    names, logs = header["frames"][0]["changes"]["panel"]["data[0].z"]["$cells"]
    assert names == [["tea"]]
    assert read(logs["$logs"], floats) == -2000


def test_numbers_that_json_lacks_become_null():
    header, _ = unpack(packed([[np.nan, np.float32("inf"), np.int64(3)]]))
    assert header["frames"][0]["changes"]["panel"]["data[0].z"] == [None, None, 3]


def test_a_window_is_capped_and_takes_no_frame_it_does_not_send():
    source = iter(range(1000))
    message = packed(np.full((500, 500), index) for index in source)
    assert len(message) < 20e6
    assert next(source) == len(unpack(message)[0]["frames"])


def test_a_window_holds_a_frame_even_when_out_of_time():
    assert len(unpack(packed([1, 2], seconds=0))[0]["frames"]) == 1
