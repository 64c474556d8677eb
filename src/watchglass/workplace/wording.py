"""Reads values out of text: the slots of a filled template, and figures however they are written."""

import re
from functools import cache
from string import Formatter

_FIGURE = re.compile(r"(?<![\d.])(?:\d{1,3}(?:[, ]\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_SCALED = re.compile(rf"({_FIGURE.pattern}) ?(k|thousand|m|mn|million)\b", re.IGNORECASE)
_SCALES = {"k": 1e3, "t": 1e3, "m": 1e6}


def read_slots(template: str, text: str) -> dict[str, str] | None:
    """What was filled into `template`, if it stands on lines of its own somewhere in `text`."""
    found = _pattern(template).search(text)
    return found.groupdict() if found else None


@cache
def _pattern(template: str) -> re.Pattern[str]:
    pattern = ""
    for literal, slot, _, _ in Formatter().parse(template.strip()):
        pattern += re.escape(literal)
        if slot:
            pattern += f"(?P={slot})" if f"(?P<{slot}>" in pattern else f"(?P<{slot}>.+?)"
    return re.compile(f"^{pattern}$", re.MULTILINE)


def states_figure(text: str, figure: float) -> bool:
    """Whether the text holds the figure: with or without thousands separators and cents, or as in "4.25 million"."""
    readings = [_value(number) for number in _FIGURE.findall(text) + _cells(text)]
    readings += [_value(number) * _SCALES[scale[0].lower()] for number, scale in _SCALED.findall(text)]
    return any(abs(reading - figure) < 0.005 for reading in readings)


def last_figure(text: str) -> float:
    """The number that stands last in the text, which must hold one."""
    return _value(_FIGURE.findall(text)[-1])


def _cells(text: str) -> list[str]:
    """Unless it has a dollar sign, "1,200,340" may as well be three cells of a CSV row."""
    return re.findall(r"\d+(?:\.\d+)?", re.sub(r"\$\d{1,3}(,\d{3})+(?!\d)(\.\d+)?", " ", text))


def _value(number: str) -> float:
    return float(re.sub("[, ]", "", number))
