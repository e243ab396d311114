"""Which specs a call works on."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from unslant.core.embedding import Embedding
from unslant.core.errors import UnslantError, WrongType
from unslant.core.files import PathLike, user_path
from unslant.core.measurement import DAMAGE, QUALITY, WEAT
from unslant.inputs.given import as_names, as_sets
from unslant.inputs.table import is_frame
from unslant.lexicon.builtin import OPT_IN, SPEC_NAMES, builtin_spec, is_builtin
from unslant.lexicon.core import UNKNOWN, other_language
from unslant.lexicon.spec import Spec
from unslant.lexicon.specfile import read_spec, sheet_document

Names = str | Iterable[str]
SpecFiles = PathLike | Spec | Mapping[str, Any] | Iterable[PathLike | Spec | Mapping[str, Any]]


def choose_specs(bias: Names = (), specs: SpecFiles = (), language: str = "en") -> list[Spec]:
    """The built-in kinds named in `bias` and the user's files; with neither, the usual kinds.

    A kind comes in `language` where there is such a spec: `gender` in `es` is `gender-es`.
    """
    names = [name.lower() for name in as_names(bias, "bias")]
    own = own_specs(specs)
    if not names and not own:
        return specs_in(language)
    translated = (f"{n}-{language}" if f"{n}-{language}" in SPEC_NAMES else n for n in names)
    chosen = [*map(builtin_spec, dict.fromkeys(translated)), *own]
    taken = [QUALITY, DAMAGE, WEAT]
    for spec in chosen:
        if spec.name in taken:
            raise UnslantError(
                f"The name {spec.name!r} is taken. Change your spec's `name`, or its file's."
            )
        taken.append(spec.name)
    return chosen


def own_specs(specs: SpecFiles) -> list[Spec]:
    is_one = isinstance(specs, str | os.PathLike | Spec | Mapping) or is_frame(specs)
    return list(map(_own_spec, [specs] if is_one else specs))  # type: ignore[arg-type]


def _own_spec(given: object) -> Spec:
    if is_frame(given):
        return Spec(name="own", **sheet_document("specs", as_sets(given, "specs")))
    if isinstance(given, Spec | Mapping):
        return given if isinstance(given, Spec) else Spec(**given)
    if not isinstance(given, str | os.PathLike):
        raise WrongType("Each of specs", given, "a path, a Spec or a dict")
    path = user_path(given)
    if str(path) in SPEC_NAMES and not path.is_file():
        raise UnslantError(f"--spec takes a file. For the built-in kind, write --bias {path}.")
    return read_spec(path)


def specs_in(language: str, remedy: str = "Pass your own with --spec.") -> list[Spec]:
    everything = [builtin_spec(name) for name in SPEC_NAMES if name not in OPT_IN]
    if chosen := [spec for spec in everything if spec.language == language]:
        return chosen
    languages = ", ".join(dict.fromkeys(spec.language for spec in everything))
    raise UnslantError(
        f"No built-in spec is in the language {language!r}, only in {languages}. {remedy}"
    )


def check_language(embedding: Embedding, specs: Iterable[Spec], *, named: bool) -> None:
    """Refuse built-in lists for vectors in another language, which hold some of their words too.

    A language that the user `named` is believed, unless the vectors are clearly in a known one.
    """
    for language in dict.fromkeys(spec.language for spec in specs if is_builtin(spec)):
        actual = other_language(embedding.vocabulary(language))
        if actual in (None, language) or (named and actual == UNKNOWN):
            continue
        has_lists = actual in {builtin_spec(name).language for name in SPEC_NAMES}
        seems = f"the language {actual!r}"
        remedy = f"Add --language {actual}, or pass" if has_lists else "Pass"
        if actual == UNKNOWN:
            seems = "another language"
            remedy = f"If it is not, add --language {language}. Else pass"
        raise UnslantError(
            f"{embedding.name} seems to be in {seems}, and the built-in lists chosen are in "
            f"{language!r}. {remedy} lists in its language with --spec."
        )
