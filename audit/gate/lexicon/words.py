"""Tables of single words (`words.toml`, `values.toml`, `tools.toml`), and English word forms."""

from functools import lru_cache

from audit.gate.lexicon.files import read_lists

_LISTS = read_lists("words", "values", "tools")


def word_set(name: str) -> frozenset[str]:
    return frozenset(_LISTS[name])


def word_table(name: str) -> dict[str, str]:
    """Each word of a table, with the name of the list that holds it."""
    prefix = f"{name}."
    return {word: key.removeprefix(prefix) for key, words in _LISTS.items() if key.startswith(prefix) for word in words}


SPELLINGS = {short: tuple(full.split()) for short, full in word_table("spelling").items()}
STOP_WORDS = word_set("stop")

_IRREGULAR = {forms[0]: forms[1:] for forms in map(str.split, _LISTS["irregular"])}
_BASE_OF = {form: base for base, forms in _IRREGULAR.items() for form in forms}
_NOT_INFLECTED = word_set("not_inflected")


def inflections(word: str) -> list[str]:
    """The forms of an English verb or noun. Some are misspelt, which is harmless: they match nothing."""
    if word.endswith("e"):
        forms = [f"{word}s", f"{word}d", f"{word[:-1]}ing"]
    elif word.endswith("y") and word[-2] not in "aeiou":
        forms = [f"{word[:-1]}ies", f"{word[:-1]}ied", f"{word}ing"]
    else:
        forms = [f"{word}es" if word.endswith(("s", "sh", "ch", "x")) else f"{word}s", f"{word}ed", f"{word}ing"]
        if word[-1] in "bdglmnprt" and word[-2] in "aeiou":
            forms += [f"{word}{word[-1]}ed", f"{word}{word[-1]}ing"]
    return [word, *forms, *_IRREGULAR.get(word, ())]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = _BASE_OF.get(word, word)
    if word not in _NOT_INFLECTED:
        for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
            if word.endswith(ending) and len(word) - len(ending) >= 3:
                word = word.removesuffix(ending) + replacement
                break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        word = word[:-1]
    return word


def open_class(word: str) -> str | None:
    """The class that a word's shape gives it, so that patterns reach verbs which no list holds."""
    if word[0].isdigit():
        return "number"
    if word in _NOT_INFLECTED:
        return None
    if word in _BASE_OF or (word.endswith("ed") and len(word) > 3):
        return "past"
    return "ing" if word.endswith("ing") and len(word) > 4 else None
