"""A visitor's own data, kept in their session alone, for the other pages to offer as a source."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias, TypeVar

import streamlit as st

Data = TypeVar("Data")
Kind: TypeAlias = Literal["rankings", "sequences"]


@dataclass(frozen=True)
class OwnData(Generic[Data]):
    """`value` is `Rankings` or `Losses` for "rankings", and a `Sample` for "sequences"."""

    value: Data
    code: str
    """A Python expression that reads the same data through the public names."""
    token: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Stands for the data in cache keys, so make a new `OwnData` only when the data changes."""


def keep(kind: Kind, data: OwnData[Any] | None) -> None:
    st.session_state[f"own:{kind}"] = data


def kept(kind: Kind) -> OwnData[Any] | None:
    data: OwnData[Any] | None = st.session_state.get(f"own:{kind}")
    return data
