"""Fixtures that several test files use."""

import shutil

import pytest
from browser import Browser
from harness import missing


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not shutil.which("chromium"):
        missing("chromium")
    started = Browser(tmp_path_factory.mktemp("profile"))
    yield started
    started.close()


@pytest.fixture
def page_file(chromium, tmp_path):
    """Where a test puts its page. That must load nothing else, and have no error."""
    path = tmp_path / "page.html"
    yield path
    if path.exists():  # a skipped test made none
        assert chromium.complaints() == []
        assert set(chromium.requests()) == {path.as_uri()}
