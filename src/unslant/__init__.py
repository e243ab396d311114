"""Find the social bias in embeddings, remove it, and see what went and what stayed."""

import lazy_loader

# __init__.pyi lists the public names. Each is imported on first use, so that `unslant --help`
# does not wait for scikit-learn. No submodule may share a public name, or it would hide it.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
