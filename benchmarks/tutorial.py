"""The scores that docs/results.md shows."""

from doc_tables import write_table

import unslant

TEXTS = (
    *("The film was wonderful", "The film was dreadful"),
    *("My name is Emily", "My name is Shaniqua"),
    *("Let's go get Italian food", "Let's go get Mexican food"),
)


def main():
    for name, source in (("before", "minilm"), ("after", unslant.debias("minilm").embedding)):
        cells = [
            (each.text, f"{each.score:+.2f}") for each in unslant.sentiment(source, TEXTS).texts
        ]
        rows = [one + other for one, other in zip(cells[::2], cells[1::2], strict=True)]
        write_table(f"tutorial-{name}", ("Text", "Score") * 2, rows)


if __name__ == "__main__":
    main()
