"""Write docs/images/report.png: the first screen of the report of `unslant run`.

It needs Chromium, on the PATH or from `playwright install chromium`.
"""

import io
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

import unslant

TARGET = Path(__file__).parents[1] / "docs/images/report.png"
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


def main() -> None:
    with TemporaryDirectory() as folder:
        unslant.run("minilm", folder)
        image = Image.open(io.BytesIO(first_screen(Path(folder) / "report.html")))
    image.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE).save(TARGET, optimize=True)
    print(f"Wrote {TARGET} ({TARGET.stat().st_size // 1000} kB).")


if __name__ == "__main__":
    main()
