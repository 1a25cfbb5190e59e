"""Tables, pictures and pages for people. In each, a user's text stays text."""

import base64
import io
import warnings
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from cogmaps.reporting.claims import show


def csv(table: pd.DataFrame) -> str:
    """A leading apostrophe keeps a spreadsheet from running a user's name as a formula."""
    names = [column for column in table if not pd.api.types.is_numeric_dtype(table[column])]
    text = {str(c): table[c].map(_as_text) for c in names}
    return table.assign(**text).to_csv(index=False)


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.startswith(tuple("-=+@\t\r")) else value


def png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    with warnings.catch_warnings():
        # A name in a script that the font lacks is still whole in the tables.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format="png", dpi=140)
    return buffer.getvalue()


def render(template: str, **values: Any) -> str:
    """One HTML file that needs no network."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cogmaps.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"show": show, "data_url": _data_url}
    environment.tests["missing"] = pd.isna
    return environment.get_template(template).render(**values)


def _data_url(picture: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture).decode()}"
