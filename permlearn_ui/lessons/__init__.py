"""The guided lessons. Each is one module of steps; `guide` shows the current step on its page."""

from permlearn_ui.lessons import sinkhorn
from permlearn_ui.lessons.model import Lesson

LESSONS: dict[int, Lesson] = dict(enumerate((module.lesson for module in (sinkhorn,)), start=1))
