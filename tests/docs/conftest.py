from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(params=[ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.stem)
def page(request):
    return request.param
