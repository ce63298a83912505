"""Every chapter has the parts of a textbook's chapter, and uses the field's words."""

import base64
import re
from io import BytesIO

import jupytext
import nbformat
import pytest
from PIL import Image

from tsvm_lib.resources import NOTEBOOKS, ROOT

CHAPTERS = sorted(path.stem for path in NOTEBOOKS.glob("src/*.py"))
AWAITING_REVISION = ("10",)
TEXTBOOK = [name for name in CHAPTERS if not name.startswith(AWAITING_REVISION)]
MIN_FIGURE_PIXELS = 1200  # across
DIALECT = r"\b(pools?|ceiling|dear|second thoughts|guessed|roughness|islands|too stiff|too local)\b"


def cells(name):
    return jupytext.read(NOTEBOOKS / "src" / f"{name}.py").cells


def prose(name):
    return "\n\n".join(cell.source for cell in cells(name) if cell.cell_type == "markdown")


@pytest.mark.parametrize("name", TEXTBOOK)
def test_it_opens_with_objectives_prerequisites_and_time(name):
    opening = "\n".join(cell.source for cell in cells(name)[:2] if cell.cell_type == "markdown")
    for part in ("**Objectives.**", "**Prerequisites.**", "**Time.**"):
        assert part in opening


@pytest.mark.parametrize("name", TEXTBOOK)
def test_it_ends_with_a_summary_its_figures_and_its_sheet(name):
    headings = re.findall(r"(?m)^## (.*)", prose(name))
    assert headings[-4:] == ["Summary", "This run", "Exercises", "Further reading"]
    assert f"](../exercises/{name}.ipynb)" in prose(name).rpartition("## Exercises")[2]
    assert (ROOT / "exercises" / f"{name}.ipynb").exists()


@pytest.mark.parametrize("name", TEXTBOOK)
def test_the_prose_keeps_to_the_glossary(name):
    assert re.findall(DIALECT, re.sub(r"`[^`]*`", "", prose(name)), re.IGNORECASE) == []


@pytest.mark.parametrize("name", CHAPTERS)
def test_the_stored_outputs_are_from_the_full_preset_and_sharp(name):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    assert notebook.metadata["outputs_preset"] == "full"
    outputs = [out.get("data", {}) for cell in notebook.cells for out in cell.get("outputs", [])]
    pictures = [BytesIO(base64.b64decode(o["image/png"])) for o in outputs if "image/png" in o]
    assert min(Image.open(picture).width for picture in pictures) >= MIN_FIGURE_PIXELS


@pytest.mark.parametrize("name", CHAPTERS)
def test_figures_and_formulas_are_chosen_for_the_slides(name):
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    chosen = [cell for cell in notebook.cells if "slide" in cell.metadata]
    assert {cell.cell_type for cell in chosen} == {"markdown", "code"}
    for cell in chosen:
        if cell.cell_type == "code":
            assert any("image/png" in out.get("data", {}) for out in cell.outputs), cell.metadata
        else:
            assert "$$" in cell.source, cell.metadata
