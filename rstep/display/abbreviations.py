"""R's way to shorten names."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence


def _is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter)[0] in "aeiouø"


def _shortened(name: str, length: int) -> str:
    words = [list(word) for word in name.split()]
    excess = sum(map(len, words)) - length
    if excess <= 0 and len(name) <= length + 1:
        return name
    # Vowels go first, then other small letters, then anything; of each kind, those that end a word first.
    rounds: list[tuple[Callable[[str], bool], bool]] = [
        (_is_vowel, True),
        (_is_vowel, False),
        (str.islower, True),
        (str.islower, False),
        (bool, False),
    ]
    for goes, at_end in rounds:
        for word in reversed(words):
            for i in range(len(word) - 1, 0, -1):
                if excess > 0 and goes(word[i]):
                    del word[i]
                    excess -= 1
                elif at_end or excess <= 0:
                    break
    return "".join(map("".join, words))


def abbreviate(names: Sequence[str], least: int = 4) -> list[str]:
    """R's `abbreviate`: `least` characters, or as many more as keep the names apart."""
    short = {name: _shortened(name, least) for name in set(names)}
    for length in range(least + 1, max(map(len, short), default=0) + 1):
        counts = Counter(short.values())
        if len(counts) == len(short):
            break
        short |= {name: _shortened(name, length) for name, text in short.items() if counts[text] > 1}
    return list(map(short.__getitem__, names))
