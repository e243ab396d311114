import gzip
import json
import shutil

import polars
import pytest

from support.graphs import assertions, write_wordnet
from unslant import Spec, UnslantError
from unslant.words.retrofitting.reading import read_graph

EDGES = {"cat/kitten": 2, "dog/puppy": 1}
ROWS = [("cat", "kitten", 2), ("dog", "puppy", 1)]


def edges_of(graph):
    pairs = ("/".join(sorted(graph.terms[end] for end in ends)) for ends in graph.ends)
    return dict(zip(pairs, graph.weights.tolist(), strict=True))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("e.tsv", "cat\tkitten\t2\ndog\tpuppy\n"),
        ("e.txt", "# Pets, with weights\ncat  kitten 2\n\ndog puppy 1\n"),
        ("e.txt", '"cat" "kitten" 2\n"dog" "puppy" 1\n'),
        ("e.csv", "\ufeffcat,kitten,2\r\ndog,puppy,\r\nkitten,cat,1\r\ncat,cat,5\r\n"),
        ("e.csv", "Weight;Target;Source;Note\n2,0;cat;kitten;a\n1,0;dog;puppy;b\n"),
        ("e.csv", "left,right,w\ncat,kitten,2\nleft,right,w\ndog,puppy,1\n"),
        ("e.csv", ",0,1,2\n0,cat,kitten,2\n1,dog,puppy,1\n"),
        ("e.csv:source=x,target=y,weight=z", "n,x,y,z\na,cat,kitten,2\nb,dog,puppy,1\n"),
        ("e.csv", "/c/en/cat/n,/c/en/kitten,2\n/c/en/dog,/c/en/puppy\n/c/en/dog,/c/fr/chien\n"),
        ("e.csv", "head,rel,tail,score\ncat,syn,kitten,2\ndog,syn,puppy,1\nup,antonym,down,1\n"),
        ("e.json", json.dumps(ROWS)),
        ("e.tsv.gz", "cat\tkitten\t2\ndog\tpuppy\t1\n"),
    ],
)
def test_an_untidy_list_gives_the_clean_ones_edges(tmp_path, name, text):
    content = gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()
    (tmp_path / name.partition(":")[0]).write_bytes(content)
    assert edges_of(read_graph(tmp_path / name)) == EDGES


def test_a_graph_may_be_a_list_a_frame_or_parquet(tmp_path):
    frame = polars.DataFrame(ROWS, schema=["a", "b", "c"], orient="row")
    frame.write_parquet(tmp_path / "e.parquet")
    records = [{"source": "cat", "target": "kitten", "weight": 2}, ["dog", "puppy"]]
    for given in (ROWS, iter(ROWS), records, frame, tmp_path / "e.parquet"):
        assert edges_of(read_graph(given)) == EDGES


def test_phrases_quotes_and_small_weights(tmp_path):
    (tmp_path / "e.tsv").write_text('ice cream\tgelato\t0.02\n"\tquote\t0.01\n')
    assert edges_of(read_graph(tmp_path / "e.tsv")) == {"gelato/ice cream": 1, '"/quote': 0.5}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no edge that draws"),
        ("cat\ndog\n", "line 1: an edge needs two terms"),
        ("cat,kitten,1\ndog,puppy,much\n", "line 2: the weight 'much'"),
        ("cat,kitten,nan\n", "line 1: the weight 'nan'"),
        ("cat IsA pet\ndog IsA pet\n", "name them in a header"),
        ("cat kitten\ncar auto motor vehicle\n", "line 2: more cells"),
        ("cat,kitten,-1\n", "weights are above zero"),
        ("<?xml version='1.0'?>\n", "JSON or markup"),
        (assertions(("IsA", "en/cat", "en/pet")) * 2 + "/a/[/r/IsA\t/r/IsA", "line 3 is not five"),
        (assertions(("IsA", "fr/chat", "fr/animal")), "Its terms are in fr"),
    ],
)
def test_a_bad_graph_is_refused_with_its_place(tmp_path, text, message):
    (tmp_path / "e.csv").write_text(text)
    with pytest.raises(UnslantError, match=message):
        read_graph(tmp_path / "e.csv")


@pytest.mark.parametrize("given", [["cat", "kitten"], {"cat": ["kitten"], "dog": ["puppy"]}, 3])
def test_objects_that_are_not_edges_are_refused(given):
    with pytest.raises(UnslantError, match="graph must be"):
        read_graph(given)


def test_conceptnet_by_language_and_relation(tmp_path):
    text = assertions(
        ("Antonym", "en/hot/a", "en/cold"),
        ("RelatedTo", "en/cold", "en/hot", 5),
        ("NotDesires", "en/cat", "en/bath"),
        ("IsA", "en/cat/n/wn/animal", "en/pet/n", 2),
        ("Synonym", "en/sofa", "en/couch", 0.5),
        ("Synonym", "fr/chat", "en/cat"),
        ("Synonym", "fr/vélo", "fr/bicyclette"),
    )
    text += '/a/[/r/ExternalURL/]\t/r/ExternalURL\t/c/en/cat\thttp://x.example\t{"weight": 1}\n'
    (path := tmp_path / "assertions.csv.gz").write_bytes(gzip.compress(text.encode()))
    whole = read_graph(path)
    assert edges_of(whole) == {"cat/pet": 2, "couch/sofa": 0.5} and whole.opposite_edges == 2
    assert list(edges_of(read_graph(path, relations="/r/IsA,relatedto"))) == ["cat/pet"]
    assert list(edges_of(read_graph(path, "fr"))) == ["bicyclette/vélo"]
    with pytest.raises(UnslantError, match="must not attract"):
        read_graph(path, relations="Antonym")
    with pytest.raises(UnslantError, match="Choose among IsA, RelatedTo, Synonym"):
        read_graph(path, relations="Synonyms")


def test_wordnet_weighs_rare_senses_less_and_leaves_out_slurs_and_people(tmp_path):
    graph = read_graph(write_wordnet(tmp_path / "dict"))
    shares = {
        "ablaze/hot": 1,
        "heat/hot": 1,
        "dog/domestic_dog": 2,
        "heat/warmth": 2,
        "dog/frank": 4,
    }
    shares |= dict.fromkeys(["canine/dog", "canine/domestic_dog"], 2**0.5)
    assert edges_of(graph) == pytest.approx({pair: 0.25 / n for pair, n in shares.items()})
    assert (graph.slur_edges, graph.opposite_edges) == (1, 1)
    assert list(edges_of(read_graph(tmp_path, relations="SimilarTo"))) == ["ablaze/hot"]


def test_wordnet_is_found_in_nltks_zip_and_in_a_package(tmp_path, monkeypatch):
    folder = write_wordnet(tmp_path / "site/thesaurus/data/wordnet")
    (folder.parents[1] / "__init__.py").write_text("raise SystemExit('It must not be imported.')")
    shutil.make_archive(tmp_path / "nltk/corpora/wordnet", "zip", folder.parent, "wordnet")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    expected = edges_of(read_graph(folder))
    assert edges_of(read_graph("wordnet")) == edges_of(read_graph("thesaurus")) == expected
    (folder / "data.verb").write_text("00000001 29 v 02 breathe 0")
    with pytest.raises(UnslantError, match=r"data\.verb, line 1 is not in WordNet's format"):
        read_graph(folder)
    (folder / "data.verb").unlink()
    with pytest.raises(UnslantError, match=r"lacks data\.verb"):
        read_graph(folder)


def test_slurs_and_stereotypes_are_left_out_and_counted():
    slurs = [("woman", "bitch"), ("Wetback", "swimmer"), ("tart", "whore")]
    stereotypes = [
        ("terrorists", "Muslims"),
        ("mexican", "illegal alien"),
        ("black people", "lazy"),
        ("jew", "greedy"),
        ("Asian", "smart"),
        ("woman", "nurse"),
        ("woman", "tart"),
        ("Jamal", "criminal"),
    ]
    fine = [("Muslim", "Islam"), ("nurse", "hospital"), ("lazy", "idle"), ("grace", "elegant")]
    graph = read_graph(slurs + stereotypes + fine)
    assert (graph.slur_edges, graph.stereotype_edges) == (len(slurs), len(stereotypes))
    assert set(edges_of(graph)) == {"/".join(sorted(pair)) for pair in fine}


def test_conceptnets_own_labels_and_a_users_spec_count_too(tmp_path):
    (tmp_path / "a.csv").write_text(
        assertions(
            ("HasContext", "en/turnip/n", "en/ethnic_slur"),
            ("IsA", "en/turnip", "en/german"),
            ("IsA", "en/turnip", "en/vegetable"),
            ("RelatedTo", "en/elf", "en/archer"),
        )
    )
    sets = {"elves": ["elf"], "orcs": ["orc"]}
    spec = Spec(name="folk", lists={"groups": {"sets": sets}, "attributes": {"words": ["archer"]}})
    assert list(edges_of(read_graph(tmp_path / "a.csv", specs=[spec]))) == ["turnip/vegetable"]
