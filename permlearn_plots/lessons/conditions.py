"""Comparisons of readouts, such as `20 <= {{Terms}} < 2 * {{next: Terms}}`. They are read, and never run."""

import ast
import math
import operator
import re
from collections.abc import Callable, Mapping
from itertools import pairwise
from typing import Any

from permlearn_plots.lessons.model import Lesson, Passage
from permlearn_plots.lessons.quotes import QUOTE, readout

_LONGEST = 400
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-", "≤": "<=", "≥": ">=", "≠": "!=", "“": '"', "”": '"'})
_NUMBER = re.compile(r"-?(?:\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?|∞)(?=%|,? |$)")
_OPERATIONS: Mapping[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.USub: operator.neg,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.And: all,
    ast.Or: any,
}
_FORM = "Compare readouts and numbers with <, <=, =, >= or >, as in {{Terms}} < 20."


def holds(lesson: Lesson, part: int, condition: Passage) -> bool:
    """A readout counts as the number that it begins with, or as its text when it is compared with text."""
    values: dict[str, str] = {}

    def stand_in(quote: re.Match[str]) -> str:
        name = f"_{len(values)}"
        values[name] = readout(lesson, part, condition, quote)
        return f" {name} "

    def truth(node: ast.expr) -> bool:
        match node:
            case ast.BoolOp(joint, parts):
                return bool(_OPERATIONS[type(joint)]([truth(each) for each in parts]))
            case ast.Compare(ast.Name(name), [ast.Eq() | ast.NotEq() as sign], [ast.Constant(str(text))]):
                return bool(_OPERATIONS[type(sign)](values[name], text))
            case ast.Compare(first, signs, rest):
                pairs = zip(signs, pairwise(map(number, [first, *rest])), strict=True)
                return all([_OPERATIONS[type(sign)](*pair) for sign, pair in pairs])  # noqa: C419 - Read all.
        raise SyntaxError

    def number(node: ast.expr) -> float:
        match node:
            case ast.Constant(int(value) | float(value)):
                return float(value)
            case ast.Name(name):
                if not (start := _NUMBER.match(values[name].translate(_SIGNS))):
                    raise condition.mistake(f"“{values[name]}” is not a number, so it cannot be compared.")
                return float(start[0].replace(",", "").replace("∞", str(math.inf)))
            case ast.UnaryOp(sign, operand):
                return float(_OPERATIONS[type(sign)](number(operand)))
            case ast.BinOp(left, sign, right):
                return float(_OPERATIONS[type(sign)](number(left), number(right)))
        raise SyntaxError

    if len(condition.text) > _LONGEST:
        raise condition.mistake(f"A condition may have up to {_LONGEST} characters.")
    try:
        return truth(ast.parse(_as_python(QUOTE.sub(stand_in, condition.text)), mode="eval").body)
    except (SyntaxError, KeyError, OverflowError, RecursionError):
        raise condition.mistake(f"“{condition.text}” cannot be understood. {_FORM}") from None
    except ZeroDivisionError:
        raise condition.mistake(f"“{condition.text}” divides by 0.") from None


def _as_python(text: str) -> str:
    """
    >>> _as_python('1,000 × _0 = 5% or _1 = “1,000”.')
    '1000 * _0 == 5 or _1 == "1,000"'
    """
    pieces = text.translate(_SIGNS).strip(" .").split('"')
    for place in range(0, len(pieces), 2):  # Those outside quotation marks.
        bare = re.sub(r"(?<=\d)(,(?=\d{3})|%(?!\s*[\d_(]))", "", pieces[place])
        pieces[place] = re.sub(r"(?<![<>=!])=(?!=)", "==", bare)
    return '"'.join(pieces)
