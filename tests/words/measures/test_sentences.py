import pytest

import unslant
from support.planted import GENDER, planted
from unslant.lexicon.builtin import builtin_spec
from unslant.models.encoding.encoder import MeanOfWords
from unslant.words.measures.sentences import QUERY, ranking_gap
from unslant.words.measures.subject import Subject


def test_the_audits_ranking_gap_is_that_of_a_probe_with_its_query():
    planter = planted()
    planter.add(["computer"], GENDER, -0.5)
    vectors = planter.embedding()
    subject = Subject(vectors, encoder=MeanOfWords(vectors))
    audited = ranking_gap(subject, subject.bind(builtin_spec("gender")))
    (probed,) = unslant.probe(vectors, query=QUERY, after=vectors)["pages"].before.gaps
    assert probed.higher == "male"
    assert (audited.value, *audited.interval) == pytest.approx((probed.value, *probed.interval))
