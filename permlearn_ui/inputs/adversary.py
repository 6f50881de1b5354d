"""The visitor as the adversary: typed moves, kept in the URL, with undo."""

import numpy as np
import streamlit as st

from permlearn_core import InputError, permutations
from permlearn_core.permutations import Losses, Motif, read_move
from permlearn_ui.controls import Controls
from permlearn_ui.glossary import explain
from permlearn_ui.inputs import games
from permlearn_ui.shell import show_error

_NAMES = "ABCDEFGH"
_BETWEEN_MOVES = "|"


def choose_game(controls: Controls) -> tuple[list[str], Motif, int]:
    """The items, the motif for typed rankings, and the number of trials that the learner expects."""
    left, right = st.columns(2, gap="xsmall")
    with left:
        n = controls.integer("size", "Items, n", 3, 2, len(_NAMES), help=explain("Item"))
    with right:
        meaning = (
            "The learner cannot see your losses ahead, so its rate is tuned to the worst case for this many."
        )
        horizon = controls.integer("horizon", "Trials", 20, 1, 10_000, help=explain("Trial", meaning))
    return list(_NAMES[:n]), games.choose_motif(controls, n), horizon


def moves_so_far(controls: Controls, items: list[str], motif: Motif) -> list[str]:
    """Draws the box in which the next move is typed."""
    settings, name = controls.settings, f"moves{len(items)}"
    opening = [" ".join(items), " ".join([items[1], items[0], *items[2:]])]

    def parse(text: str) -> list[str]:
        moves = [move for move in text.split(_BETWEEN_MOVES) if move]
        for move in moves:
            read_move(move, items, motif)
        return moves

    moves = settings.read(name, parse, opening)

    def keep(new_moves: list[str]) -> None:
        settings.update({name: _BETWEEN_MOVES.join(new_moves), "move": None})

    def submit() -> None:
        move = st.session_state["next_move"].strip().replace(_BETWEEN_MOVES, "\n")
        try:
            read_move(move, items, motif)
        except InputError as error:
            st.session_state["refused_move"] = error
        else:
            keep([*moves, move])

    with st.form("adversary", border=False), st.container(horizontal=True, vertical_alignment="center"):
        st.text_area(
            "Your move",
            key="next_move",
            height=68,
            label_visibility="collapsed",
            placeholder=f"Your move: a ranking, best first, such as {' '.join(reversed(items))}, "
            f"or {len(items)} lines of {len(items)} losses from 0 to 1.",
        )
        st.form_submit_button("Make the move", type="primary", on_click=submit)
        st.form_submit_button("Undo", on_click=keep, args=(moves[:-1],), disabled=not moves)
    if refusal := st.session_state.pop("refused_move", None):
        show_error(refusal)
    return moves


def played(
    moves: list[str], items: list[str], motif: Motif, horizon: int, learner: games.LearnerChoice, seed: int
) -> games.Game:
    losses = Losses.from_array(np.array([read_move(move, items, motif) for move in moves]), items)
    # Tuning to these very losses would be cheating, so the learner is tuned as against any adversary.
    run = permutations.play(learner.make(permutations.Spoiler(len(items), horizon)), losses, seed)
    code = (
        f"{games.IMPORTS}\n\nmoves = {moves!r}\n"
        f"losses = [permutations.read_move(move, {items!r}, {motif!r}) for move in moves]\n"
        f"learner = {learner.code(f'permutations.Spoiler({len(items)}, {horizon})')}\n"
        f"run = permutations.play(learner, losses, seed={seed})"
    )
    return games.Game(code, run, code)
