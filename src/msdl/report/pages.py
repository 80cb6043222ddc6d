"""Self-contained HTML pages."""

import base64
import io
import mimetypes
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markdown_it import MarkdownIt
from markupsafe import Markup
from PIL import Image

from msdl.audit.cells import OWN_METHODS
from msdl.denoisers.registry import METHODS
from msdl.report.comparisons import labelled_views
from msdl.runtime.arrays import Array
from msdl.runtime.atomic import write_text


def _data_url(content: bytes, kind: str | None) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def _embedded(path: str | Path) -> str:
    return _data_url(Path(path).read_bytes(), mimetypes.guess_type(path)[0])


def _png(image: Array) -> str:
    file = io.BytesIO()
    Image.fromarray(np.rint(image.clip(0, 255)).astype(np.uint8)).save(file, "png")
    return _data_url(file.getvalue(), "image/png")


def _number(value: Any, style: str = ".2f") -> str:
    return "" if pd.isna(value) else format(value, style)


def _markdown(text: str) -> Markup:
    """Raw HTML in the text is escaped."""
    return Markup(MarkdownIt("commonmark", {"html": False}).enable("table").render(text))


def _exhibit_title(name: str) -> str:
    """`chen/table1` is "Chen, Table 1"."""
    words = re.sub(r"(\d+)", r" \1", re.sub("[/-]", ", ", name))
    return words.title()


def viewer_images(panels: dict[str, Any]) -> dict[str, Any]:
    own = [METHODS[method].title for method in OWN_METHODS.values()]
    views = [
        {"name": name, "label": label, "url": _png(view), "own": name in own}
        for name, label, view in labelled_views(panels)
    ]
    name = f"{panels['name']}, sigma {panels['sigma']:g}"
    return {"name": name, "views": views, "width": panels["clean"]["image"].shape[1]}


def write_page(path: str | Path, template: str, **context: Any) -> None:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters.update(embedded=_embedded, number=_number, markdown=_markdown)
    environment.filters.update(exhibit=_exhibit_title, method=lambda name: METHODS[name].title)
    write_text(path, environment.get_template(template).render(context))
