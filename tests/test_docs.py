"""The manual's code runs, its links lead somewhere, and its lists match the project."""

import inspect
import re
import tomllib

import pandas as pd
import pytest
import yaml
from markdown_it import MarkdownIt
from pygments.lexers import get_all_lexers

import tsvm_lib
from tsvm_lib import datasets, hide_labels
from tsvm_lib.resources import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
NEEDS_SLURM = "dask_jobqueue"  # such a block is only compiled


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text("utf-8"))


def python_blocks(page):
    """Each is padded, so that a traceback gives the page's own line."""
    fences = [t for t in tokens(page) if t.type == "fence" and t.info == "python"]
    return ["\n" * (fence.map[0] + 1) + fence.content for fence in fences]


def links(page):
    children = [child for token in tokens(page) for child in token.children or []]
    found = [child.attrs.get("href") or child.attrs.get("src") for child in children]
    return [link for link in found if link and not re.match(r"\w+:", link)]


def anchors(page):
    found = tokens(page)
    titles = [found[n + 1].content for n, t in enumerate(found) if t.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def text(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.parametrize("page", list(filter(python_blocks, PAGES)), ids=lambda page: page.name)
def test_the_python_blocks_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wine = datasets.load("wine")
    table = pd.DataFrame(wine.X, columns=wine.feature_names)
    table.assign(cultivar=hide_labels(wine.y, 20)).to_csv("wines.csv", index=False)
    namespace = {"__name__": "__main__"}
    for block in python_blocks(page):
        code = compile(block, str(page), "exec")
        if NEEDS_SLURM not in block:
            exec(code, namespace)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "data/README.md"], ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_leads_to_every_page_and_notebook():
    linked = {ROOT / link.partition("#")[0] for link in links(PAGES[0])}
    assert {*PAGES[1:], *ROOT.glob("notebooks/*.ipynb")} <= linked


def test_every_make_target_is_listed():
    targets = set(re.findall(r"(?m)^([a-z-]+):", text("Makefile")))
    assert targets == set(re.findall(r"(?m)^\| `make ([a-z-]+)`", text("docs/running.md")))


@pytest.mark.parametrize("name", tsvm_lib.__all__)
def test_every_public_parameter_is_described(name):
    for word in [name, *inspect.signature(getattr(tsvm_lib, name)).parameters]:
        assert re.search(rf"[`( ]{word}[`(=,]", text("docs/library.md")), word


def test_the_table_of_layers_is_the_contract_that_import_linter_holds():
    table = text("docs/extending.md").partition("## The layers")[2].partition("\n## ")[0]
    rows = [line.split("|")[1] for line in table.splitlines() if line.startswith("|")][2:]
    layers, _ = tomllib.loads(text("pyproject.toml"))["tool"]["importlinter"]["contracts"]
    expected = [re.findall(r"\w+", layer) for layer in reversed(layers["layers"])]
    assert [re.findall(r"`(\w+)", row) for row in rows] == expected


def test_the_citation_and_the_changelog_name_this_version():
    assert yaml.safe_load(text("CITATION.cff"))["version"] == tsvm_lib.__version__
    assert f"## {tsvm_lib.__version__}" in text("CHANGELOG.md")


def test_every_block_is_in_a_language_that_the_site_can_highlight():
    known = {alias for _, aliases, _, _ in get_all_lexers() for alias in aliases}
    used = {token.info for page in PAGES for token in tokens(page) if token.type == "fence"}
    assert used <= {"", *known}
