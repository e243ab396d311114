"""Write the README's pictures: the first screen of the report of each of its two commands.

python scripts/make_report_image.py report search

It needs Chromium, on the PATH or from `playwright install chromium`.
The picture of the search needs the hf extra too.
"""

import io
import shutil
import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import unslant

ROOT = Path(__file__).parents[1]
WIDTH = 1056
MARGIN = 8
COLOURS = 128


def first_screen(report: Path) -> bytes:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-lcd-text"]
        )
        page = browser.new_page(
            viewport={"width": WIDTH, "height": 1600}, device_scale_factor=1.5, offline=True
        )
        page.goto(report.as_uri())
        bottom = page.evaluate("document.querySelector('.caution').getBoundingClientRect().bottom")
        return page.screenshot(clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + MARGIN})


def report(folder: Path) -> None:
    unslant.run("minilm", folder)


def search(folder: Path) -> None:
    model = "hf:sentence-transformers/all-MiniLM-L6-v2"
    with chdir(ROOT):  # The page shows the paths as they were given.
        files = {"documents": "examples/cvs", "queries": "examples/jobs"}
        unslant.render(unslant.audit(model, **files, top=5, passes=8), folder / "report.html")


def main() -> None:
    jobs = {"report": report, "search": search}
    for name in sys.argv[1:] or jobs:
        with TemporaryDirectory() as folder:
            jobs[name](Path(folder))
            image = Image.open(io.BytesIO(first_screen(Path(folder) / "report.html")))
        target = ROOT / f"docs/images/{name}.png"
        small = image.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE)
        small.save(target, optimize=True)
        print(f"Wrote {target} ({target.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main()
