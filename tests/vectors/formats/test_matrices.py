import json

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import unslant
from support.planted import matrix
from unslant import Embedding, UnslantError
from unslant.vectors.formats.write import write_like

ROWS = np.array([[1, 2], [3, 4], [5, 6]], dtype=np.float32)
TOKENS = ["a", "b c", "é"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("v.npy", ROWS)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v.vocab", "a\nb c\né"),
        ("v.vocab.txt", "\ufeffa\r\nb c\r\né\r\n\r\n"),
        ("v.npy.vocab.json", json.dumps(TOKENS)),
        ("vocab.json", json.dumps({"é": 2, "a": 0, "b c": 1})),
    ],
)
def test_the_vocabulary_is_found_beside_the_matrix(folder, name, content):
    (folder / name).write_bytes(content.encode())
    assert unslant.load("v.npy").tokens == TOKENS


def test_a_named_vocabulary_with_counts_is_read_and_is_an_input(folder):
    (folder / "words").write_text("a 9\nb 8\nc 7\n")
    with pytest.raises(UnslantError, match=r"v.npy:words.txt"):
        unslant.load("v.npy")
    assert unslant.load("v.npy:words").tokens == ["a", "b", "c"]
    with pytest.raises(UnslantError, match="also an input"):
        unslant.convert("v.npy:words", "words", force=True)


@pytest.mark.parametrize(
    "content",
    [
        "b c\t1\né\t2\na\t0\n",
        "b c 2\né 3\na 1\n",
        "2\té\n0\ta\n1\tb c\n",
        "1 a\n2 b c\n3 é\n",
        "word,id\né,2\nb c,1\na,0\n",
        ",word,row\n0,é,2\n1,b c,1\n2,a,0\n",
        ",0\n0,a\n1,b c\n2,é\n",
        '"x"\n"1" "a"\n"2" "b c"\n"3" "é"\n',
        '"x"\n"a"\n"b c"\n"é"\n',
        "word\tcount\na\t2\nb c\t3\né\t1\n",
        "a\t3\nb c\t2\né\t1\n",
        "a\t0\nb c\t-2.5\né\t-3.25\n",
        "é:2\na:0\nb c:1\n",
        "2: é\n0: a\n1: b c\n",
        "2, é\n0, a\n1, b c\n",
        "é|2\na|0\nb c|1\n",
        "é\t2.0\na\t0.0\nb c\t1.0\n",
        "é 2 70\na 0 900\nb c 1 80\n",
        "é\t2\r\na\t0\nb c\t1\r\n",
        "a\rb c\ré\r",
        ",0\né,2\na,0\nb c,1\n",
        "Label\tKind\na\tnoun\nb c\tverb\né\tnoun\n",
    ],
)
def test_row_numbers_place_the_tokens_and_counts_do_not(folder, content):
    (folder / "v.vocab").write_text(content, encoding="utf-8")
    assert unslant.load("v.npy").tokens == TOKENS
    unslant.convert("v.npy", "copy.npy")
    assert unslant.load("copy.npy").tokens == TOKENS


@pytest.mark.parametrize(
    ("name", "content"), [("v.vocab", "a\t1\nb\t2\n"), ("vocab.json", '{"b": 2, "a": 1}')]
)
def test_keras_leaves_the_first_row_without_a_word(folder, name, content):
    (folder / name).write_text(content)
    assert unslant.load("v.npy").tokens == ["<pad>", "a", "b"]


@pytest.mark.parametrize("tokens", ["bank:1 bank:2 cat:1 dog:1", "item,0 item,1 item,2 item,3"])
def test_a_number_that_tells_tokens_apart_belongs_to_them(folder, tokens):
    np.save("v.npy", np.eye(4))
    (folder / "v.vocab").write_text(tokens.replace(" ", "\n"))
    assert unslant.load("v.npy").tokens == tokens.split()


@pytest.mark.parametrize("line", ["c\tNA", "c\t", "c", "c\t#REF!"])
def test_one_faulty_row_number_does_not_turn_the_others_into_counts(folder, line):
    np.save("v.npy", np.eye(6))
    (folder / "v.vocab").write_text(f"f\t5\na\t0\n{line}\nb\t1\ne\t4\nd\t3\n")
    with pytest.raises(UnslantError, match="line 3"):
        unslant.load("v.npy")


def test_a_column_of_classes_is_not_taken_for_the_tokens(folder):
    np.save("v.npy", np.eye(4))
    (folder / "v.vocab").write_text("kind\tname\nn\ta\nv\tb\nn\tc\nv\td\n")
    with pytest.raises(UnslantError, match="repeats 'n'"):
        unslant.load("v.npy")


def test_row_numbers_with_a_repeat_are_refused(folder):
    (folder / "v.vocab").write_text("a\t2\nb\t0\nc\t2\n")
    with pytest.raises(UnslantError, match="missing or repeated"):
        unslant.load("v.npy")


@pytest.mark.parametrize("tokens", [["a 1", "b 0", "c 2"], ['"a"', '"b"', '"c"']])
def test_tokens_that_look_like_a_table_survive(folder, tokens):
    unslant.convert(Embedding.from_array(tokens, ROWS), "out.npy")
    assert unslant.load("out.npy").tokens == tokens


def test_a_side_file_is_replaced_only_by_force(folder):
    (folder / "out.npy.vocab.json").write_text("mine")
    embedding = Embedding.from_array(TOKENS, ROWS)
    with pytest.raises(UnslantError, match=r"vocab.json already exists"):
        unslant.convert(embedding, "out.npy")
    assert unslant.convert(embedding, "out.npy", force=True).files == (
        "out.npy",
        "out.npy.vocab.txt",
    )
    np.testing.assert_array_equal(np.load("out.npy"), ROWS)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (ROWS[:2], "2 rows but v.vocab has 3 tokens"),
        (ROWS[0], "shape"),
        (ROWS.astype(object), "object"),
        (np.where(ROWS == 4, np.inf, ROWS), "row 2: number 2 is inf"),
    ],
)
def test_a_faulty_matrix_is_refused(folder, array, message):
    (folder / "v.vocab").write_text("a\nb\nc\n")
    np.save("v.npy", array)
    with pytest.raises(UnslantError, match=message):
        unslant.load("v.npy")


@pytest.mark.parametrize(("dtype", "order"), [("<f2", "C"), ("<f8", "F"), (">f4", "C")])
def test_a_copy_keeps_the_type_and_the_bits_of_unchanged_rows(folder, dtype, order):
    (folder / "v.vocab").write_text("a\nb\nc\n")
    stored = np.asarray(ROWS / np.float64(7), dtype=dtype, order=order)
    np.save("v.npy", stored)
    original = unslant.load("v.npy")
    rows = matrix(original)
    rows[1] = stored[1] = [8, 9]
    assert write_like(original, Embedding.from_array("abc", rows), folder / "out.npy") == 1
    np.save("expected.npy", stored)
    assert (folder / "out.npy").read_bytes() == (folder / "expected.npy").read_bytes()
    assert unslant.load("out.npy").tokens == ["a", "b", "c"]


def test_a_tensor_is_chosen_by_fit_or_by_name_and_the_others_are_kept(folder):
    (folder / "vocab.txt").write_text("a\nb\nc\n")
    save_file({"words": ROWS, "dense": np.eye(2)}, "one.safetensors")
    save_file({"words": ROWS, "contexts": -ROWS}, "two.safetensors")
    np.testing.assert_array_equal(matrix(unslant.load("one.safetensors")), ROWS)
    with pytest.raises(UnslantError, match=r"two.safetensors:"):
        unslant.load("two.safetensors")
    original = unslant.load("two.safetensors:contexts")
    write_like(original, Embedding.from_array("abc", 2 * ROWS), folder / "out.safetensors")
    written = load_file("out.safetensors")
    np.testing.assert_array_equal([written["words"], written["contexts"]], [ROWS, 2 * ROWS])


def test_the_safetensors_library_loads_a_new_file(folder):
    unslant.convert(Embedding.from_array(TOKENS, ROWS), "out.safetensors")
    np.testing.assert_array_equal(load_file("out.safetensors")["embeddings"], ROWS)


def test_bfloat16_is_read_and_rounded_to_nearest(folder):
    header = b'{"t":{"dtype":"BF16","shape":[1,2],"data_offsets":[0,4]}}'
    front = len(header).to_bytes(8, "little") + header
    (folder / "b.safetensors").write_bytes(front + b"\x80\x3f\x00\xc0")
    (folder / "b.vocab").write_text("a\n")
    original = unslant.load("b.safetensors")
    assert matrix(original).tolist() == [[1, -2]]
    write_like(original, Embedding.from_array("a", [[1.007, -2]]), folder / "out")
    assert (folder / "out").read_bytes() == front + b"\x81\x3f\x00\xc0"


def test_run_reads_back_the_tensor_that_was_named(biased, tmp_path):
    rows = biased.span(0, 30)
    save_file({"input": rows, "output": -rows}, tmp_path / "two.safetensors")
    (tmp_path / "words.txt").write_text("\n".join(biased.tokens[:30]))
    source = f"{tmp_path}/two.safetensors:output:words.txt"
    audit = unslant.run(source, tmp_path / "out", method="hard", bias="gender")
    assert audit.after.source.name == "debiased.safetensors:output"
