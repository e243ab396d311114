import shutil

import numpy as np
import pytest
from playwright.sync_api import Error, sync_playwright

import unslant
from support import downloads
from support.planted import GENDER, planted
from unslant import Embedding

_QUIET = (
    "--no-sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="session")
def pair():
    """Planted bias, and the same words with the gender part gone and the names' part doubled."""
    planters = planted(), planted(gender=0.0, names=0.8)
    for planter in planters:
        # The hidden-bias probe needs neutral words that lean a little.
        for number, lean in enumerate(np.linspace(-0.2, 0.2, 1200)):
            planter.add([f"word{number}"], GENDER, lean)
    return tuple(planter.embedding() for planter in planters)


@pytest.fixture(scope="session")
def whole_audit(pair):
    return unslant.audit(pair[0], after=pair[1])


@pytest.fixture(scope="session")
def audit(pair):
    """Two kinds have every sort of figure, and their page loads much sooner."""
    return unslant.audit(pair[0], after=pair[1], bias="gender,names")


@pytest.fixture(scope="session")
def whole_page_file(whole_audit, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    unslant.render(whole_audit, path)
    return path


@pytest.fixture(scope="session")
def page_file(audit, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    unslant.render(audit, path)
    return path


@pytest.fixture(scope="session")
def markup():
    return "</script></svg><img src=x onerror='document.title=1'>$\\x$\"&amp;<!--"


@pytest.fixture(scope="session")
def marked_up(markup):
    """An audit whose file name and most moved word are markup."""
    planter = planted()
    planter.add([markup], GENDER, 0.9)
    before = Embedding.from_array(list(planter.vectors), list(planter.vectors.values()), markup)
    planter.add([markup], GENDER, -0.9)
    return unslant.audit(before, after=planter.embedding(), bias="gender")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=_QUIET.split()
            )
        except Error as error:
            downloads.unavailable(f"Chromium does not start: {error.message}")
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def tab(browser):
    """Tests share one tab, since opening another takes longer than most of them do."""
    return browser.new_page(offline=True)


@pytest.fixture
def visit(tab):
    """Open a local page. The test fails if the page logs anything or asks for any other file."""
    opened, complaints = set(), []
    listeners = {
        "console": lambda message: complaints.append(message.text),
        "pageerror": lambda error: complaints.append(error),
        "request": lambda asked: asked.url in opened or complaints.append(asked.url),
    }

    def open_page(path, width=1280):
        opened.add(path.as_uri())
        tab.goto("about:blank")  # A reload would keep the last test's scroll.
        tab.emulate_media(media="screen")
        tab.set_viewport_size({"width": width, "height": 844})
        tab.goto(path.as_uri())
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not complaints
