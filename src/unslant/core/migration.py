"""Files that earlier releases wrote, brought up to date as they are opened."""

from typing import Final

from unslant.core.traits import Trait

TRAITS_BY_RELEASED_NAME: Final[dict[str, tuple[Trait, ...]]] = {
    "gender": ("gender",),
    "gender-es": ("gender",),
    "gender-de": ("gender",),
    "names": ("given_names",),
    "ethnicity": ("origin",),
    "nationality": ("origin",),
    "religion": ("belief",),
    "age": ("age",),
    "orientation": ("orientation",),
    "sexual": ("degrading",),
}
"""Only for opening specs and results that were saved before they had traits."""
