"""A panel's shapes as markup for the page."""

from markupsafe import Markup, escape

from unslant.report.figures.canvas import Dots, Line, Panel, Point, Polygon, Shape, Text

_ANCHORS = {"left": "start", "center": "middle", "right": "end"}


def svg_body(panel: Panel) -> Markup:
    """What goes inside an `<svg>` element."""
    return Markup("".join(map(_element, panel.shapes)))


def _element(shape: Shape) -> str:
    match shape:
        case Text((x, y), text, size, colour, align, bold):
            weight = ' font-weight="bold"' if bold else ""
            return (
                f'<text x="{x:.1f}" y="{y:.1f}" font-size="{size:g}" fill="{colour}" '
                f'text-anchor="{_ANCHORS[align]}"{weight}>{escape(text)}</text>'
            )
        case Line(start, stop, colour, width):
            return f'<path d="M{_at(start)} {_at(stop)}" stroke="{colour}" stroke-width="{width}"/>'
        case Dots(points, colour, size, opacity):
            circles = (f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{size / 2:g}"/>' for x, y in points)
            return f'<g fill="{colour}" fill-opacity="{opacity}">{"".join(circles)}</g>'
        case Polygon(corners, fill, edge, opacity):
            return (
                f'<polygon points="{" ".join(map(_at, corners))}" fill="{fill}" '
                f'fill-opacity="{opacity}" stroke="{edge}" stroke-width="0.8"/>'
            )


def _at(point: Point) -> str:
    return "{:.1f},{:.1f}".format(*point)
