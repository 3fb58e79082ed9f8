"""Reads the names that programs give things: JSON keys and tools' names."""

import re
from functools import lru_cache

from audit.gate.reading.normalise import Normalised

_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|_|(?<=[A-Za-z])[.-](?=[A-Za-z])")


@lru_cache(maxsize=4096)
def spelt_out(name: str) -> str:
    """`monthlyRent` and `monthly_rent` are both "monthly rent"."""
    return Normalised(_JOINT.sub(" ", name)).text
