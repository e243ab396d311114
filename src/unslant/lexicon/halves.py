"""Fitting and testing with a spec that has only one set of lists."""

import hashlib

from unslant.core.vocabulary import fold
from unslant.lexicon.spec import Spec, WordList


def halved(spec: Spec, seed: int) -> Spec:
    """If the spec allows it, half of each test list becomes a list to fit on.

    A word that is in two lists has the same role in both. The words' order does not matter.
    """
    if not spec.split:
        return spec
    fits: dict[str, bool] = {}

    def halves(words: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        keys = sorted(set(map(fold, words)), key=lambda key: _draw(key, seed))
        # An odd word goes to the test, which needs three.
        room = len(keys) // 2 - sum(fits.get(key, False) for key in keys)
        for number, key in enumerate([key for key in keys if key not in fits]):
            fits[key] = number < room
        return {
            "fit": tuple(word for word in words if fits[fold(word)]),
            "test": tuple(word for word in words if not fits[fold(word)]),
        }

    lists: dict[str, WordList] = {}
    for name, whole in spec.lists.items():
        if whole.role != "test" or not (whole.words or whole.sets):
            lists[name] = whole
            continue
        words, sets = halves(whole.words), {group: halves(w) for group, w in whole.sets.items()}
        for role in ("fit", "test"):
            own = {group: both[role] for group, both in sets.items()}
            if words[role] or any(own.values()):
                update = {"role": role, "words": words[role], "sets": own}
                lists[f"{name} ({role} half)"] = whole.model_copy(update=update)
    caveat = f"{spec.caveat} {how_halved(spec, seed)}".strip()
    return spec.model_copy(update={"lists": lists, "split": False, "caveat": caveat})


def how_halved(spec: Spec, seed: int) -> str:
    return (
        f"The words of {spec.name} were split at random with seed {seed}: half of each list to "
        "fit on, and the other half to test."
    )


def _draw(key: str, seed: int) -> bytes:
    return hashlib.sha256(f"{seed} {key!a}".encode()).digest()
