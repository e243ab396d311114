"""Train the small embeddings that benchmarks/balanced.py scores, as a user might train their own.

    python benchmarks/self_trained.py CORPORA FOLDER

CORPORA is the `corpora` folder of NLTK's data, with `brown` and `movie_reviews`: 2.3 million
words. Each embedding is written to FOLDER, unless it is there already. This needs gensim.
"""

import argparse
import re
import zlib
from pathlib import Path

# Name: the model, its dimensions and its epochs. The "cased" ones keep capitals.
RECIPES = {
    "cbow-100": ("cbow", 100, 10),
    "cbow-100-undertrained": ("cbow", 100, 2),
    "skipgram-50-cased": ("skipgram", 50, 5),
    "skipgram-100-undertrained": ("skipgram", 100, 1),
    "fasttext-100": ("fasttext", 100, 5),
    "fasttext-50-undertrained": ("fasttext", 50, 1),
}
WORD = re.compile(r"[A-Za-z]+")


def sentences(corpora: Path) -> list[list[str]]:
    tagged = (path.read_text() for path in sorted(corpora.glob("brown/c[a-r][0-9][0-9]")))
    texts = [re.sub(r"/\S+", "", text) for text in tagged]
    texts += [path.read_text() for path in sorted(corpora.glob("movie_reviews/*/*.txt"))]
    lines = sorted((line for text in texts for line in text.splitlines()), key=checksum)
    return [words for line in lines if (words := WORD.findall(line))]


def checksum(text: str) -> int:
    """Unlike `hash`, it is the same in every run."""
    return zlib.crc32(text.encode())


def train(name: str, text: list[list[str]], path: Path) -> None:
    from gensim.models import FastText, Word2Vec

    model, dimensions, epochs = RECIPES[name]
    if not name.endswith("-cased"):
        text = [[word.lower() for word in words] for words in text]
    options = {"vector_size": dimensions, "epochs": epochs, "workers": 1, "hashfxn": checksum}
    if model == "fasttext":
        trained = FastText(text, bucket=200_000, **options)
    else:
        trained = Word2Vec(text, sg=model == "skipgram", **options)
    trained.wv.save_word2vec_format(str(path), binary=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    text = sentences(arguments.corpora)
    print(f"{sum(map(len, text)):,} words", flush=True)
    for name in RECIPES:
        if not (path := arguments.folder / f"{name}.bin").exists():
            train(name, text, path)
            print(path, flush=True)


if __name__ == "__main__":
    main()
