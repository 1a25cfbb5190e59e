"""`make docs` checks the links within docs/. These pages lie outside it."""

import re
from pathlib import Path

import pytest
from markdown import Markdown


def rendered(page: Path) -> str:
    return Markdown(extensions=["fenced_code", "tables", "toc"]).convert(page.read_text("utf-8"))


@pytest.mark.parametrize("name", ["README.md", "CHANGELOG.md", "CONTRIBUTING.md"])
def test_links_lead_to_files_and_headings_that_exist(root, name):
    links = re.findall(r'(?:href|src)="(?!https?:)([^"#]*)#?([^"]*)"', rendered(root / name))
    assert links
    for path, heading in links:
        target = root / (path or name)
        assert target.exists(), f"{name} links to {path}"
        if heading:
            assert f'id="{heading}"' in rendered(target), f"{name} links to {path}#{heading}"
