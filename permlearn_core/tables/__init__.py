"""Files and tables as people save them, for the readers of both halves of the engine."""

from permlearn_core.tables.reading import Question, Reading

__all__ = ["Question", "Reading"]
