"""Which specs a call works on."""

from collections.abc import Iterable
from pathlib import Path

from unslant.errors import UnslantError
from unslant.files import PathLike
from unslant.lexicon.builtin import SPEC_NAMES, builtin_spec
from unslant.lexicon.spec import Spec
from unslant.lexicon.specfile import read_spec
from unslant.results.measurement import DAMAGE, QUALITY, WEAT

Names = str | Iterable[str]
SpecFiles = PathLike | Iterable[PathLike]


def choose_specs(bias: Names = (), specs: SpecFiles = (), language: str = "en") -> list[Spec]:
    """The built-in kinds named in `bias` and the user's files; with neither, every built-in kind.

    A kind comes in `language` where there is such a spec: `gender` in `es` is `gender-es`.
    """
    names = [
        name.strip().lower()
        for given in ([bias] if isinstance(bias, str) else bias)
        for name in given.split(",")
        if name.strip()
    ]
    paths = specs if isinstance(specs, Iterable) and not isinstance(specs, str) else [specs]
    own = [_own_spec(Path(path).expanduser()) for path in paths]
    if not names and not own:
        return specs_in(language)
    translated = (f"{n}-{language}" if f"{n}-{language}" in SPEC_NAMES else n for n in names)
    chosen = [*map(builtin_spec, dict.fromkeys(translated)), *own]
    taken = [QUALITY, DAMAGE, WEAT]
    for spec in chosen:
        if spec.name in taken:
            raise UnslantError(f"The name {spec.name!r} is taken. Give your spec another `name`.")
        taken.append(spec.name)
    return chosen


def _own_spec(path: Path) -> Spec:
    if str(path) in SPEC_NAMES and not path.is_file():
        raise UnslantError(f"--spec takes a file. For the built-in kind, write --bias {path}.")
    return read_spec(path)


def specs_in(language: str, remedy: str = "Pass your own with --spec.") -> list[Spec]:
    everything = list(map(builtin_spec, SPEC_NAMES))
    if chosen := [spec for spec in everything if spec.language == language]:
        return chosen
    languages = ", ".join(dict.fromkeys(spec.language for spec in everything))
    raise UnslantError(
        f"No built-in spec is in the language {language!r}, only in {languages}. {remedy}"
    )
