"""What a model's own card says of its terms."""

import re
from pathlib import Path

from unslant.models.folders import CARD

_HEADER = re.compile(r"\A\s*---[ \t]*\n(.*?)\n---", re.S)
_TERMS = re.compile(r"^(license(?:_name|_link)?):[ \t]*(?:\n[ \t]*- )?[\"']?([^\s\"'#]+)", re.M)


def terms_of(folder: Path) -> dict[str, str]:
    """The `license` fields of the card's header. The rest of it need not be valid YAML."""
    if not (folder / CARD).is_file():
        return {}
    header = _HEADER.match((folder / CARD).read_text("utf-8-sig", "replace"))
    return dict(_TERMS.findall(header[1])) if header else {}
