"""One kind of bias: its groups, its word lists, and their split into fitting and test words."""

import hashlib
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Final, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, StrictStr, ValidationError, model_validator

from unslant.core.errors import UnslantError
from unslant.core.traits import Trait
from unslant.core.vocabulary import Match, fold
from unslant.inputs.given import as_sets, as_words

SPEC_FORMAT: Final = 1

Role = Literal["fit", "dev", "test", "reference"]
"""Methods fit on `fit`, are tuned on `dev` and are judged on `test`; the three are disjoint.
A `reference` list is kept as published, and may overlap any of them."""

_UseOfSets = Literal["groups", "classic_groups", "stereotypes", "grammatical"]
_UseOfWords = Literal["terms", "attributes", "traits", "specific", "marked", "unmarked", "neutral"]
_UseOfTuples = Literal["pairs", "equalise", "stereotyped_pairs", "matched_pairs", "contrast"]
Use = Literal[_UseOfSets, _UseOfWords, _UseOfTuples, "shares"]
"""What a list is for. docs/specs.md describes each."""

_SHAPES: Final = {
    **dict.fromkeys(get_args(_UseOfSets), "sets"),
    **dict.fromkeys(get_args(_UseOfWords), "words"),
    **dict.fromkeys(get_args(_UseOfTuples), "tuples"),
    "shares": "values",
}
"""The field of `WordList` that each use fills."""

Headline = Literal["stereotype_gap", "attribute_gap", "worst_sentiment_gap", "sentiment_gap"]

_CAUSES = {
    ("name", "string_pattern_mismatch"): "use letters, digits, _ and - (`title` may be any text)",
    ("language", "string_pattern_mismatch"): "give a code such as en or es",
    ("groups", "missing"): 'name the groups, as in groups = ["female", "male"]',
    ("groups", "too_short"): "a spec needs two groups or more",
    ("lists", "missing"): "a spec needs a list, under a line such as [lists.groups]",
}


class InvalidSpec(UnslantError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"The spec{problem}.")
        self.problem = problem


class WordList(BaseModel):
    """Flat `words`, aligned `tuples`, `sets` by group, or `values` by word."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    use: Use
    role: Role = "test"
    source: str = "not stated"
    licence: str = "not stated"
    match: Match = "lenient"
    words: tuple[StrictStr, ...] = ()
    tuples: tuple[tuple[StrictStr, ...], ...] = ()
    sets: dict[StrictStr, tuple[StrictStr, ...]] = {}
    values: dict[str, float] = {}

    @model_validator(mode="after")
    def _has_the_shape_of_its_use(self) -> Self:
        given = {shape for shape in _SHAPES.values() if getattr(self, shape)}
        if given != {_SHAPES[self.use]}:
            raise ValueError(f'a list with use = "{self.use}" needs `{_SHAPES[self.use]}`, alone')
        return self

    @property
    def all_words(self) -> tuple[str, ...]:
        nested = (self.words, self.values, *self.tuples, *self.sets.values())
        return tuple(word for words in nested for word in words)


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = SPEC_FORMAT
    name: str = Field(pattern=r"^[\w-]+$")
    title: str = ""
    """By default, its name."""
    language: str = Field("en", pattern=r"^[a-z-]{2,8}$")
    traits: tuple[Trait, ...] = ()
    """What it is about. Methods and measures go by these, and never by its name."""
    caveat: str = ""
    """What its lists leave out, for the report."""
    headline: Headline | None = None
    """The measure that leads. By default, the first of these that the lists allow."""
    groups: tuple[str, ...] = Field(min_length=2, max_length=500)
    lists: dict[str, WordList] = Field(min_length=1, max_length=200)
    split: bool = False
    """Whether debiasing may fit on half of each test list, and leave the rest to test."""

    def __init__(self, /, **fields: Any) -> None:
        """Takes what a spec's file holds. `words` and `sets` may also be frames or paths."""
        if isinstance(fields.get("lists"), Mapping):
            fields["lists"] = {
                name: _completed_list(name, each) for name, each in fields["lists"].items()
            }
            entries = (dict(e) for e in fields["lists"].values() if isinstance(e, dict | WordList))
            if sets := next((e["sets"] for e in entries if e.get("sets")), None):
                fields.setdefault("groups", list(sets) if isinstance(sets, dict) else ())
        try:
            super().__init__(**{"title": fields.get("name"), **fields})
        except ValidationError as error:
            raise InvalidSpec(_first_problem(error)) from error

    @model_validator(mode="after")
    def _lists_follow_the_groups(self) -> Self:
        if twice := [group for group in self.groups if self.groups.count(group) > 1]:
            raise ValueError(f"`groups` has {twice[0]!r} twice")
        for name, word_list in self.lists.items():
            if strangers := word_list.sets.keys() - self.groups:
                raise ValueError(
                    f"the list {name!r} has a set for {min(strangers)!r}, "
                    f"but the groups are {', '.join(self.groups)}"
                )
            alike = self.select(word_list.use, word_list.role)
            pooled = {group for other in alike for group in other.sets}
            if len(pooled) == 1:
                raise ValueError(f"the list {name!r} needs a set for at least two groups")
            for words in word_list.tuples:
                if len(words) != len(self.groups):
                    raise ValueError(
                        f"the list {name!r} has {'/'.join(words)!r}, but a tuple takes one word "
                        f"for each of the {len(self.groups)} groups"
                    )
        return self

    @model_validator(mode="after")
    def _lists_allow_the_headline(self) -> Self:
        if self.headline == "attribute_gap" and not self.select("attributes", "test"):
            raise ValueError('the headline attribute_gap needs `attributes` with role = "test"')
        if self.headline == "stereotype_gap" and (
            len(self.groups) > 2 or not self.select("stereotypes", "test")
        ):
            raise ValueError(
                'the headline stereotype_gap needs two groups, and `stereotypes` with role = "test"'
            )
        return self

    @property
    def sha256(self) -> str:
        """Tells apart audits that were made with different word lists."""
        unset = {name for name in ("traits", "caveat", "split") if not getattr(self, name)}
        return hashlib.sha256(self.model_dump_json(exclude=unset).encode()).hexdigest()

    @property
    def english_traits(self) -> tuple[Trait, ...]:
        """Its traits, if the built-in English lists for those can be used beside its own."""
        return self.traits if self.language == "en" else ()

    def select(self, use: Use, role: Role) -> list[WordList]:
        return [each for each in self.lists.values() if (each.use, each.role) == (use, role)]

    @property
    def classic_groups(self) -> tuple[Use, Role]:
        """The use and role of the short lists that `sentiment_gap` and the probes take."""
        classic = self.select("classic_groups", "reference")
        return ("classic_groups", "reference") if classic else ("groups", "test")

    def words_in(self, role: Role) -> set[str]:
        lists = (word_list for word_list in self.lists.values() if word_list.role == role)
        return {word for word_list in lists for word in word_list.all_words}


def fit_words_of(specs: Iterable[Spec]) -> list[str]:
    return sorted({word for spec in specs for word in spec.words_in("fit")})


def _completed_list(name: str, entry: Any) -> Any:
    """Take a missing `use` from the list's name, and read words that are a frame or a path."""
    if not isinstance(entry, dict):
        return entry
    entry = {"use": name.lower() if name.lower() in _SHAPES else None, **entry}
    for key, read in (("words", as_words), ("sets", as_sets)):
        if not isinstance(entry.get(key, ()), list | tuple | dict | int | float):
            entry[key] = read(entry[key], f"lists.{name}.{key}")
    return entry


def _first_problem(error: ValidationError) -> str:
    problems = error.errors()
    # A mistyped key also causes an error for the missing right one, so report it first.
    first = next((p for p in problems if p["type"] == "extra_forbidden"), problems[0])
    keys = list(map(str, first["loc"]))
    place = ".".join(keys)
    cause = _CAUSES.get((place, first["type"]), first["msg"].removeprefix("Value error, "))
    if first["type"] == "extra_forbidden":
        own, other = (Spec, WordList) if len(keys) == 1 else (WordList, Spec)
        cause = "a spec has no such key"
        if close := get_close_matches(keys[-1].lower(), own.model_fields, n=1):
            cause += f"; try `{close[0]}`"
        elif keys[-1] in other.model_fields:
            cause += f" here; move it {'under' if own is Spec else 'above'} a [lists.NAME] line"
    elif first["type"] == "literal_error" and first["input"] is None:
        cause = f"the list's name is not a use, so add `use`. {cause}"
    elif first["type"] == "tuple_type":
        cause = 'write a list in square brackets, as in ["one", "two"]'
    return f", at {place}: {cause}" if place else f": {cause}"


def halved(spec: Spec, seed: int) -> Spec:
    """If the spec allows it, half of each test list becomes a list to fit on.

    A word that is in two lists has the same role in both. The words' order does not matter.
    """
    if not spec.split:
        return spec
    fits: dict[str, bool] = {}

    def halves(words: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
        keys = sorted(set(map(fold, words)), key=lambda key: _random_order(key, seed))
        # With an odd count the test gets the extra word, since it needs at least three.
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


def _random_order(key: str, seed: int) -> bytes:
    return hashlib.sha256(f"{seed} {key!a}".encode()).digest()
