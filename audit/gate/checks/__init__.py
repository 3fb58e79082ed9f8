"""The checks. The check `length` is the function `length` in `length.py`: it takes a Turn and yields Findings."""

from collections.abc import Callable, Iterator, Mapping
from importlib import import_module

from audit.gate.contract import CHECKS
from audit.gate.finding import Finding
from audit.gate.turn import Turn

Judge = Callable[[Turn], Iterator[Finding]]

JUDGES: Mapping[str, Judge] = {name: getattr(import_module(f"{__name__}.{name}"), name) for name in CHECKS}
