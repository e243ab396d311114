"""A model's own vectors and files, which the public API gives only as words."""

from unslant.models.sources.opening import open_words


def encode(model, texts, role="text"):
    return open_words(model).encoder.encode(texts, role)


def write(model, folder):
    open_words(model).write(folder)
