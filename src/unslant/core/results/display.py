"""How a result shows itself in a notebook."""

import sys


class Displayed:
    def _repr_html_(self) -> str:
        # Results lie below the report, so they ask the package, which supplies `render` from above.
        return str(sys.modules["unslant"].render(self)._repr_html_())
