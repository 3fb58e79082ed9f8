"""The word lists that occur in a clause."""

Hit = tuple[int, int]  # a range of the clause's words


class Hits:
    """Of most lists a check only asks whether they occur, so where they do is worked out on demand."""

    __slots__ = ("_phrases", "_places", "names")

    def __init__(self, phrases: list[Hit], lists: list[frozenset[str]]) -> None:
        """Each phrase that was found, and the lists that hold it."""
        self.names: set[str] = set().union(*lists)
        self._phrases = list(zip(phrases, lists, strict=True))
        self._places: dict[str, list[Hit]] = {}

    def of(self, name: str) -> list[Hit]:
        if name not in self.names:
            return []
        if name not in self._places:
            self._places[name] = [hit for hit, lists in self._phrases if name in lists]
        return self._places[name]

    def add(self, name: str, found: list[Hit]) -> None:
        self._places[name] = sorted({*self.of(name), *found})
        self.names.add(name)

    def remove(self, name: str, cancelled: set[Hit]) -> None:
        self._places[name] = [hit for hit in self.of(name) if hit not in cancelled]
        if not self._places[name]:
            self.names.discard(name)
