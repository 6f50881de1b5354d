"""Lessons, each read from one Markdown file. docs/lessons.md gives the format."""

from permlearn_plots.lessons.cards import Card, Prompt, card_of, check_lesson, right_answer, verdict
from permlearn_plots.lessons.course import Course
from permlearn_plots.lessons.model import Lesson, Mistake, Step

__all__ = [
    "Card",
    "Course",
    "Lesson",
    "Mistake",
    "Prompt",
    "Step",
    "card_of",
    "check_lesson",
    "right_answer",
    "verdict",
]
