"""A cached property without a lock. Python 3.11's own holds one lock per class, which serialises threads."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class lazy(Generic[T]):
    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.name = compute.__name__
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        value = self.compute(instance)
        setattr(instance, self.name, value)  # touching `__dict__` would slow every later read of an attribute
        return value
