"""Two ways to work a thing out once."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")
_WORDS_KEPT = 20_000


class lazy(Generic[T]):
    """A cached property without a lock. Python 3.11's own holds one lock per class, which serialises threads."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        value = self.compute(instance)
        setattr(instance, self.name, value)  # touching `__dict__` would slow every later read of an attribute
        return value


class _ByWord(dict[str, T]):
    def __init__(self, compute: Callable[[str], T]) -> None:
        self.compute = compute

    def __missing__(self, word: str) -> T:
        if len(self) >= _WORDS_KEPT:
            self.clear()
        value = self[word] = self.compute(word)
        return value


def by_word(compute: Callable[[str], T]) -> Callable[[str], T]:
    """Caches a function that is mapped over every word. Unlike `lru_cache`, it keeps no order of use."""
    return _ByWord(compute).__getitem__
