"""The word lists that occur in a clause."""

Hit = tuple[int, int]  # a range of the clause's words


class Hits:
    """Of most lists a check only asks whether they occur, so where they do is worked out on demand."""

    __slots__ = ("_of_phrases", "_of_words", "_places", "names")

    def __init__(self, of_words: list[frozenset[str]], of_phrases: dict[Hit, frozenset[str]]) -> None:
        """The lists that hold each word, and those that hold each longer phrase that was found."""
        self.names: set[str] = set().union(*of_words, *of_phrases.values())
        self._of_words = of_words
        self._of_phrases = of_phrases
        self._places: dict[str, list[Hit]] = {}

    def of(self, name: str) -> list[Hit]:
        if name not in self.names:
            return []
        if (found := self._places.get(name)) is None:
            found = []
            for start, lists in enumerate(self._of_words):
                if name in lists:
                    found.append((start, start + 1))
            for hit, lists in self._of_phrases.items():
                if name in lists:
                    found.append(hit)
            found.sort()
            self._places[name] = found  # only once it is whole: threads share the hits of a key
        return found

    def add(self, name: str, found: list[Hit]) -> None:
        self._places[name] = sorted({*self.of(name), *found})
        self.names.add(name)

    def remove(self, name: str, cancelled: set[Hit]) -> None:
        self._places[name] = [hit for hit in self.of(name) if hit not in cancelled]
        if not self._places[name]:
            self.names.discard(name)
