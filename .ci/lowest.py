"""Print the lowest release that pyproject.toml allows of each dependency, for pip to install.

python .ci/lowest.py [EXTRA ...]
"""

import re
import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
extras = (project["optional-dependencies"][name] for name in sys.argv[1:])
for requirements in (project["dependencies"], *extras):
    for requirement in requirements:
        if bound := re.match(r"([][\w.-]+)>=([\d.]+)", requirement):
            print(f"{bound[1]}=={bound[2]}")
