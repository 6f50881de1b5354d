"""Thirty visitors on one server on loopback, each changing settings for a minute, beside one long fit;
and thirty who open one heavy link at once.

Thirty browsers would measure the browsers, so each visitor speaks Streamlit's WebSocket protocol. Like the
player, it goes on to fetch every frame. Linux only: memory is read from /proc.
"""

import asyncio
import json
import os
import random
import re
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks import driving
from benchmarks.timing import print_table
from permlearn_core import permutations

VISITORS = 30
SECONDS = 60
THINKING_SECONDS = (5, 15)
VIEWS = [
    ("trials", "seed={seed}"),
    ("trials", "view=slow&seed={seed}"),
    ("balancing", "matrix=random&pick={seed}"),
    ("birkhoff", "view=draws&seed={seed}"),
    ("regret", "view=proof&seed={seed}"),
    ("svd_vs_convex", "seed={seed}"),
]
LONG_FIT = ("svd_vs_convex", "view=baselines&target=phonemes&seed={seed}")


HEAVY = [
    ("regret", "view=race&seeds=30&trials=2000&seed={seed}"),
    ("svd_vs_convex", "view=targets&targets=200&first={seed}"),
    ("trials", "n=100&trials=20000&noise=0.6&seed={seed}"),
    ("trials", "n=100&trials=6000&noise=0.6&seed={seed}"),
]


def header_of(message: bytes) -> dict:
    return json.loads(message[4 : 4 + int.from_bytes(message[:4], "little")])


def processor_seconds(server: driving.Server) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(server: driving.Server) -> int:
    return (
        int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{server.process.pid}/status").read_text())[1]) // 1024
    )


@dataclass
class Record:
    responses: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)
    regrets: dict[int, str] = field(default_factory=dict)


@dataclass
class Visit:
    """One change of settings, followed until the page is complete."""

    socket: ClientConnection
    record: Record
    page: str
    query: str
    responded_at: float | None = None
    code: str = ""
    player: tuple[str, str, dict] | None = None
    go_on: str = ""
    """The Continue button, if the page is asking whether to."""

    async def run(self, fragment: str = "", state: tuple[str, dict] | None = None) -> None:
        request = BackMsg()
        rerun = request.rerun_script
        rerun.page_name, rerun.query_string, rerun.fragment_id = self.page, self.query, fragment
        if state:
            rerun.widget_states.widgets.add(id=state[0], json_value=json.dumps(state[1]))
        if self.go_on:
            rerun.widget_states.widgets.add(id=self.go_on, trigger_value=True)
            self.go_on = ""
        await self.socket.send(request.SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv())
            if message.WhichOneof("type") == "script_finished":
                if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    return
            elif message.delta.HasField("new_element"):
                self.see(message.delta.new_element, message.delta.fragment_id)

    def see(self, element, fragment: str) -> None:
        kind = element.WhichOneof("type")
        if kind == "button" and element.button.label == "Continue":
            self.go_on = element.button.id
        elif kind == "exception" or (kind == "alert" and not self.go_on):
            self.record.faults.append(f"{self.page}?{self.query}: {getattr(element, kind)}")
        elif kind == "code":
            self.code = element.code.code_text
        elif kind == "bidi_component":
            self.responded_at = self.responded_at or time.perf_counter()
            self.player = (element.bidi_component.id, fragment, header_of(element.bidi_component.bytes))

    async def fetch_frames(self) -> None:
        done = 0
        while self.player and done < self.player[2]["count"]:
            widget, fragment, header = self.player
            view = {"id": header["id"], "wanted": [done, header["count"]], "request": done}
            await self.run(fragment, (widget, {"view": view}))
            done += len(self.player[2]["frames"])


async def visitor(port: int, number: int, view: tuple[str, str], record: Record, patient: bool) -> None:
    pace, deadline, (page, query) = random.Random(number), time.perf_counter() + SECONDS, view
    async with connect(
        f"ws://127.0.0.1:{port}/_stcore/stream", max_size=None, ping_interval=None, proxy=None
    ) as socket:
        await asyncio.sleep(patient * pace.uniform(0, THINKING_SECONDS[0] * 2))
        for seed in range(1000 * number, 1000 * number + 100):
            start = time.perf_counter()
            if start > deadline:
                break
            visit = Visit(socket, record, page, query.format(seed=seed))
            await visit.run()
            record.responses.append(visit.responded_at - start)
            if page != "balancing" and not re.search(rf"\b{seed}\b", visit.code):
                record.faults.append(f"{page}?{visit.query} showed other settings: {visit.code}")
            await visit.fetch_frames()
            if view == VIEWS[0]:
                record.regrets[seed] = visit.player[2]["frames"][-1]["readouts"]["Regret so far"]
            await asyncio.sleep(patient * (start + pace.uniform(*THINKING_SECONDS) - time.perf_counter()))


async def open_once(port: int, page: str, query: str) -> None:
    address = f"ws://127.0.0.1:{port}/_stcore/stream"
    async with connect(address, max_size=None, ping_interval=None, proxy=None) as socket:
        await (visit := Visit(socket, Record(), page, query)).run()
        while visit.go_on:
            await visit.run()
    if visit.record.faults or not visit.responded_at:
        raise RuntimeError(f"{page}?{query} gave no result: {visit.record.faults}")


async def warm(port: int) -> None:
    for page, query in VIEWS:
        await open_once(port, page, query.format(seed=0))


async def open_together(port: int, page: str, query: str, visitors: int) -> None:
    await asyncio.gather(*(open_once(port, page, query) for _ in range(visitors)))


def sharing_rows():
    """Each count of visitors has a new server, so that both do the very same work."""
    for page, query in HEAVY:
        seconds, link = [], query.format(seed=1)
        for visitors in (1, VISITORS):
            with driving.serving() as server:
                asyncio.run(warm(server.port))
                before = processor_seconds(server)
                asyncio.run(open_together(server.port, page, link, visitors))
                seconds.append(processor_seconds(server) - before)
                peak = peak_megabytes(server)
        yield [f"`/{page}?{link}`", *seconds, seconds[1] / seconds[0], peak]


async def lecture(port: int, with_long_fit: bool) -> tuple[Record, Record]:
    students, analyst = Record(), Record()
    first = 1 + 100 * with_long_fit
    visitors = [
        visitor(port, first + each, VIEWS[each % len(VIEWS)], students, True) for each in range(VISITORS)
    ]
    if with_long_fit:
        visitors.append(visitor(port, first + VISITORS, LONG_FIT, analyst, False))
    await asyncio.wait_for(asyncio.gather(*visitors), 10 * SECONDS)
    return students, analyst


def mixed_up(regrets: dict[int, str]) -> int:
    """How many visitors of /trials were shown a regret that is not their own seed's."""
    sources = {seed: permutations.SOURCES["noisy"].make(8, 200, seed=seed) for seed in regrets}
    runs = {
        seed: permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)
        for seed, losses in sources.items()
    }
    return sum(f"{runs[seed].final_regret:,.2f}" != shown for seed, shown in regrets.items())


def rows(server: driving.Server):
    asyncio.run(warm(server.port))
    for with_long_fit in (False, True):
        students, analyst = asyncio.run(lecture(server.port, with_long_fit))
        faults = students.faults + analyst.faults
        times = np.percentile(students.responses, [50, 95]).tolist()
        yield [
            "yes" if with_long_fit else "no",
            len(students.responses),
            *times,
            len(faults),
            mixed_up(students.regrets),
            peak_megabytes(server),
        ]
        if faults:
            print(*faults[:3], sep="\n")


if __name__ == "__main__":
    header = [
        "Long fits beside",
        "Changes",
        "Median, s",
        "95th percentile, s",
        "Errors",
        "Mixed up",
        "Peak MB",
    ]
    sharing = ["Link", "One visitor, CPU s", f"{VISITORS} visitors, CPU s", "Ratio", "Peak MB"]
    print_table("One heavy link, opened by everyone at once", sharing, sharing_rows())
    with driving.serving() as server:
        print_table(f"{VISITORS} visitors: from a change of settings to its figures", header, rows(server))
