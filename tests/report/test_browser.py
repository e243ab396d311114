import shlex
from itertools import combinations

import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import cdist

import unslant
from support.planted import SENTIMENT, planted
from unslant.lexicon.builtin import builtin_spec
from unslant.words.measures.registry import QUALITY_MEASURES

MAP = "#figure-word-map"
TEXT_BOXES = """() => [...document.querySelectorAll("svg")].map((svg) =>
  [...svg.querySelectorAll("text")].map((text) => {
    const { left, right, top, bottom } = text.getBoundingClientRect();
    return { text: text.textContent, left, right, top, bottom };
  }).filter((box) => box.right > box.left))"""


def sides_shown(page):
    return [svg.get_attribute("data-side") for svg in page.locator(f"{MAP} svg:visible").all()]


def headline(reading, kind):
    return next(found for found in reading.measurements if found.headline and found.kind == kind)


@pytest.fixture
def page(visit, page_file):
    return visit(page_file)


def test_the_switch_shows_one_side_or_both(page):
    assert sides_shown(page) == ["Before", "After"]
    for choice in ("After", "Before"):
        page.locator(MAP).get_by_role("button", name=choice).click()
        assert sides_shown(page) == [choice]


def test_search_leads_to_a_word_whose_dot_gives_its_values(page, audit):
    page.get_by_role("searchbox").fill(" NURSE")
    page.locator(".hits button", has_text="Word map").first.click()
    ring = page.locator(f"{MAP} .found .ring").first
    expect(ring).to_be_in_viewport()
    box = ring.bounding_box()
    page.wait_for_timeout(100)  # A scroll that is still under way would hide the tip.
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    (nurse,) = (point for point in audit.exhibits.word_map.points if point.word == "nurse")
    expect(page.get_by_role("tooltip")).to_contain_text("nurseGender lean (cos)")
    expect(page.get_by_role("tooltip")).to_contain_text(
        f"Before: {nurse.before:+z.3f} · After: {nurse.after:+z.3f}"
    )


@pytest.mark.parametrize("name", ["names-words", "word-map"])
def test_each_row_of_a_figures_table_lies_on_a_drawn_dot(page, name):
    figure = page.locator(f"#figure-{name}")
    places = figure.locator("[data-at]").evaluate_all(
        "(rows) => rows.map((row) => JSON.parse(row.dataset.at))"
    )
    assert len(places) >= 160
    for side, panel in enumerate(figure.locator("svg").all()):
        dots = panel.locator("use").evaluate_all(
            "(dots) => dots.map((dot) => [dot.x.baseVal.value, dot.y.baseVal.value])"
        )
        assert cdist([place[side] for place in places], dots).min(axis=1).max() < 0.1


def test_a_word_in_two_figures_has_two_named_quantities_each_with_its_unit(page):
    job = builtin_spec("gender").lists["test_occupations"].sets["female"][0]
    page.get_by_role("searchbox").fill(job)
    quantities = page.locator(
        ".hits button:has(small + small) small:first-of-type"
    ).all_inner_texts()
    assert len(quantities) >= 2 and all("(cos)" in quantity for quantity in quantities)
    assert sum("lean" in quantity.lower() for quantity in quantities) == 1


def test_a_longer_word_is_not_passed_off_as_the_one_typed(page):
    page.get_by_role("searchbox").fill("nurs")
    expect(page.locator(".hits > :first-child")).to_contain_text("“nurs” is not in this report")
    expect(page.locator(".hits button").first).to_contain_text("nurse")
    page.keyboard.press("Enter")
    assert page.evaluate("scrollY") == 0 and page.locator(".found").count() == 0


def test_the_arrows_and_enter_work_in_the_look_up(page):
    box, hits = page.get_by_role("searchbox"), page.locator(".hits button")
    box.fill("nurs")
    for key, focused in (("ArrowDown", hits.first), ("ArrowUp", box), ("ArrowUp", hits.last)):
        page.keyboard.press(key)
        expect(focused).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(hits.first).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".found").first).to_be_attached()
    box.fill("nurse")
    page.evaluate("scrollTo(0, 0)")
    page.keyboard.press("Enter")
    expect(page.locator(".found .ring").first).to_be_in_viewport()


def test_the_look_up_finds_every_scored_word_and_those_in_the_text(page, audit):
    measured = (*audit.before.measurements, *audit.after.measurements, *audit.damage)
    words = {part for each in measured for word in each.words for part in word.word.split("/")}
    known = set(page.evaluate("entries.flatMap(({ word }) => word.split('/'))"))
    assert len(words) > 500 and words <= known
    classic = audit.after["names.sentiment_gap"]
    page.get_by_role("searchbox").fill(classic.words[0].word)
    score = round(classic.words[0].value / classic.details["scale"], 3)
    expect(page.locator(".hits button", has_text=": sentiment gap")).to_contain_text(f"{score:g}")
    page.get_by_role("searchbox").fill("flowers")
    expect(page.locator(".hits")).to_contain_text("“flowers” has no score")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Flowers, instruments and diseases")).to_be_in_viewport()


def test_the_first_charts_key_is_in_sight_and_the_analogies_are_whole(page):
    expect(
        page.locator("#figure-overview text", has_text="The size that matters")
    ).to_be_in_viewport()
    page.evaluate(
        "document.querySelectorAll('#analogies .word').forEach((w) => w.append('ationist'))"
    )
    for width in (740, 760, 780):
        page.set_viewport_size({"width": width, "height": 844})
        assert page.locator("#analogies").evaluate(
            "(t) => t.offsetWidth <= t.parentNode.clientWidth"
        )


def test_typing_does_not_scroll_the_page(page):
    page.get_by_role("searchbox").click()
    page.evaluate("scrollTo(0, 2000)")
    page.keyboard.type("nurse")
    expect(page.locator(".hits button").first).to_be_visible()
    assert page.evaluate("scrollY") == 2000


def test_a_section_link_moves_the_focus_and_back_returns(page):
    page.get_by_role("link", name="Cost").press("Enter")
    expect(page.locator("#quality")).to_be_focused()
    assert page.url.endswith("#quality")
    assert page.locator("#quality h2").bounding_box()["y"] > 48, "hidden under the bar"
    page.keyboard.press("Tab")
    assert page.evaluate("document.activeElement.closest('section').id") == "quality"
    page.go_back()
    expect(page.locator("h1")).to_be_in_viewport()


def test_every_figures_values_open_from_the_keyboard(page, audit):
    assert page.locator("figure .values").count() == page.locator("figure").count() > 8
    values = page.locator("#figure-names-words .values")
    values.locator("summary").press("Enter")
    scored = headline(audit.after, "names")
    word = scored.words[0]
    expect(values.locator("tr", has=page.get_by_text(word.word, exact=True))).to_contain_text(
        f"{word.value / scored.details.get('scale', 1):z.2f}", use_inner_text=True
    )
    page.keyboard.press("Tab")
    expect(values.get_by_role("group")).to_be_focused()


@pytest.mark.slow
def test_nothing_overflows_at_any_width(visit, whole_page_file):
    page = visit(whole_page_file)
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    page.get_by_role("searchbox").fill("x" * 200)
    for width in (320, 390, 737, 740, 768, 820):
        page.set_viewport_size({"width": width, "height": 844})
        assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.parametrize("width", [390, pytest.param(1280, marks=pytest.mark.slow)])
def test_the_first_screen_has_the_answers_and_nothing_overflows(visit, whole_page_file, width):
    page = visit(whole_page_file, width)
    for part in page.locator(".overall, .answers summary, .verdicts tbody:nth-child(-n+3)").all():
        expect(part).to_be_in_viewport(ratio=1)
    page.evaluate("document.querySelectorAll('details').forEach((part) => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == width


@pytest.mark.slow
def test_no_two_labels_overlap(visit, whole_page_file):
    figures = visit(whole_page_file).evaluate(TEXT_BOXES)
    assert sum(map(len, figures)) > 200
    for boxes in figures:
        for one, other in combinations(boxes, 2):
            across = min(one["right"], other["right"]) - max(one["left"], other["left"])
            down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
            # A line's box includes the space above and below its letters.
            assert across < 1 or down < 3, (one["text"], other["text"])


def test_without_a_script_everything_is_shown_and_no_dead_control(browser, page_file):
    phone = {"width": 390, "height": 844}
    page = browser.new_page(viewport=phone, offline=True, java_script_enabled=False)
    asked, logged = [], []
    page.on("request", lambda request: asked.append(request.url))
    page.on("console", logged.append)
    page.goto(page_file.as_uri())
    assert asked == [page_file.as_uri()] and not logged
    assert sides_shown(page) == ["Before", "After"]
    assert page.locator("button:visible, input:visible").count() == 0


def test_print_has_both_sides_whatever_the_switch_says(page):
    page.locator(MAP).get_by_role("button", name="After").click()
    page.emulate_media(media="print")
    assert sides_shown(page) == ["Before", "After"]
    assert page.locator("button:visible, input:visible").count() == 0


def test_markup_in_tokens_and_file_names_stays_text(visit, marked_up, markup, tmp_path):
    unslant.render(marked_up, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    page.get_by_role("searchbox").fill("</script>")
    expect(page.locator(".hits button b").last).to_contain_text(markup)
    page.locator(".hits button").last.click()
    assert page.title() == f"Bias in {markup}"
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)


def test_a_result_works_inside_a_notebook_and_leaves_it_alone(visit, audit, tmp_path):
    notebook = tmp_path / "notebook.html"
    notebook.write_text(f'<meta charset="utf-8"><p>cell</p>{audit._repr_html_()}', "utf-8")
    page = visit(notebook)
    frame = page.frame_locator("iframe")
    frame.get_by_role("link", name="Cost").click()
    expect(frame.locator("#quality h2")).to_be_in_viewport()
    assert page.evaluate("getComputedStyle(document.body).margin") == "8px"


@pytest.mark.slow
def test_a_word_that_is_not_drawn_comes_with_a_command_that_answers(visit, cli, tmp_path):
    planter, odd = planted(), ["engine'er$(ls)", "-engineer"]
    planter.add(odd)
    unslant.convert(planter.embedding(), tmp_path / "Ann's vectors.bin")
    flags = ["-o", "my out", "--method", "hard", "--bias", "gender"]
    assert cli("run", "Ann's vectors.bin", *flags).code == 0
    assert cli("report", "my out/audit.json").code == 0
    for word, name in zip(odd, ("report.html", "audit.html"), strict=True):
        page = visit(tmp_path / "my out" / name)
        page.get_by_role("searchbox").fill(word)
        _, *arguments = shlex.split(page.locator(".hits code").inner_text())
        copy = (tmp_path / "my out/debiased.bin").as_posix()
        assert arguments[:4] == ["word", "Ann's vectors.bin", "--after", copy]
        outcome = cli(*arguments)
        assert outcome.code == 0 and word in outcome.out


def test_a_comparison_shows_every_quality_score_the_dropped_words_and_paths(visit, cli, tmp_path):
    planters = {"a": planted(), "b": planted()}
    lost = builtin_spec("gender").lists["test_occupations"].sets["male"][0]
    del planters["b"].vectors[lost]
    for vector in list(planters["b"].vectors.values())[::2]:
        vector[SENTIMENT] = 0
    for folder, planter in planters.items():
        (tmp_path / folder).mkdir()
        unslant.convert(planter.embedding(), tmp_path / folder / "vectors.bin")
    flags = ["--bias", "gender", "--report", "page.html"]
    assert cli("compare", "a/vectors.bin", "b/vectors.bin", *flags).code == 0
    page = visit(tmp_path / "page.html")
    expect(page.locator("header")).to_contain_text("a/vectors.bin and b/vectors.bin")
    expect(page.locator(".answers")).to_contain_text("Sentiment accuracy by")
    scores = page.locator("#quality .measures tbody tr")
    expect(scores).to_have_count(len(QUALITY_MEASURES))
    expect(scores.filter(has_text="Sentiment accuracy")).to_contain_text("worse")
    expect(page.locator("#dropped summary")).to_contain_text(lost)


def test_a_probes_page_names_what_remains_and_shows_examples_after(visit, pair, tmp_path):
    result = unslant.probe(pair[0], after=pair[1], templates="names")
    unslant.render(result, tmp_path / "page.html")
    page, after = visit(tmp_path / "page.html"), result.sets[0].after
    remains = page.locator(".answers details", has_text="What remains")
    expect(remains).to_contain_text(f"Given names: “{after.gaps[0].higher}” scores")
    expect(remains).to_contain_text(after.worst[0].lower)
    examples = page.locator("details", has_text="differ most, after debiasing").locator("tbody tr")
    expect(examples).to_have_count(len(after.worst))
    expect(examples.first).to_contain_text(f"{after.worst[0].lower}")


@pytest.mark.slow
def test_comparisons_and_probes_fit_a_phone_and_switch(visit, pair, tmp_path):
    results = (
        unslant.compare(*pair, pair[0], bias="names"),
        unslant.probe(pair[0], after=pair[1], templates="names"),
    )
    for result in results:
        unslant.render(result, tmp_path / "page.html")
        page = visit(tmp_path / "page.html", 390)
        figure = page.locator("#figure-names-words")
        figure.get_by_role("button").nth(1).click()
        expect(figure.locator("svg").nth(0)).to_be_hidden()
        expect(figure.locator("svg").nth(1)).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 390
