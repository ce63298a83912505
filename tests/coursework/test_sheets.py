"""The sheets match their sources, solutions pass, and blanks and typical mistakes do not."""

import importlib
import re
from functools import partial

import jupytext
import nbformat
import numpy as np
import pytest

from tsvm_lib.coursework import EXERCISES, check, given
from tsvm_lib.coursework.calls import attempt
from tsvm_lib.coursework.checks import SHEETS
from tsvm_lib.coursework.exercise import PLACEHOLDER
from tsvm_lib.resources import ROOT

FOLDER = ROOT / "exercises"
# An exercise, a piece of its solution, the mistake put in its place, and a part of the hint.
MISTAKES = [
    ("1.1", "(2 / np", "(1 / np", "across the street"),
    ("1.1", "(w @ x + b) /", "abs(w @ x + b) /", "signed"),
    ("1.2", "b / nearest", "b", "has moved"),
    ("1.2", "np.min", "np.mean", "nearest row"),
    ("1.3", ", [y @ alpha == 0]", "", "solver that failed"),
    ("1.3", "alpha)) / 2", "alpha))", "gap"),
    ("1.3", "alpha.value", "y * alpha.value", "bound"),
    ("1.3", "alpha.value", "alpha", ".value"),
    ("1.4", "(y * alpha)", "alpha", "w is off"),
    ("1.4", "y[surest] - X[surest] @ w", "np.mean((y - X @ w)[alpha > 0])", "w is right"),
    ("1.5", "np.eye(n)", "np.c_[np.arange(n) % 2]", "can go"),
    ("1.5", "np.eye(n)", "np.c_[np.arange(n)]", "No hyperplane"),
    ("2.1", "w @ w / 2", "w @ w", "term in w"),
    ("2.1", "1 - y * f", "-y * f", "inside the street"),
    ("2.2", "(alpha < C)", "(alpha == 0)", "0 < alpha < C"),
    ("2.3", ", [y @ alpha == 0]", "", "equality"),
    ("2.3", "[0, C]", "[0, 10]", "bound"),
    ("2.4", "    from_below =", "    return on_edge[alpha > 0].mean()\n    _ =", "on an edge"),
    ("2.5", "1e-5 / X.var(), 1e4 / X.var()", "1e-3, 100", "multiplied by 0.01"),
    ("3.1", "- 2 * (u", "- (u", "Multiply"),
    ("3.2", "-gamma", "-gamma / 2", "wrong rate"),
    ("3.3", "np.outer(row, row).ravel()", "np.outer(row, row)[np.triu_indices(len(row))]", "often"),
    ("3.4", "vectors[:, 0]", "vectors[0]", "does not prove"),
    ("3.4", "-1e-9", "0", "Rounding"),
    ("3.5", "1e4 / X.var()", "1e4", "multiplied by 0.001"),
    ("4.1", "(g / G) ** 2", "(g / G)", "straight line"),
    ("4.2", "np.where(known, C, cost)", "C", "trusted"),
    ("4.3", "~known & ", "", "given label"),
    ("4.3", "0, labels)", "-labels, labels)", "new one"),
    ("4.4", "f[i] <= 1", "f[i]", "the band"),
    ("4.4", "size.mean() * size.max()", "0", "threshold"),
    ("4.4", "return new\n        size", "return np.sign(f) * (f < 1)\n        size", "equal"),
    ("4.5", "np.sign(X[:, 0])", "np.resize([1, -1], n)", "The SVM gets"),
    ("4.5", "np.arange(n) < 2", "np.arange(n) < 50", "20 rows"),
    ("5.1", "F.argmax", "abs(F).argmax", "better claim"),
    ("5.2", " * (y >= 0)[:, None]", "", "pool row"),
    ("5.3", "positives * (m - 1)", "positives * m", "candidates"),
    ("5.4", "SVM(C=C, ", "SVM(", "optimal"),
    ("5.5", "np.zeros(len(y))", "3.0 * (y == 1)", "claims"),
    ("5.5", "3.0 * y", "0.0 * y", "does not separate"),
    ("6.1", "- 2 * K", "+ 2 * K", "parabola"),
    ("6.2", "np.where(a < hi, gradient, -np.inf)", "gradient", "no room"),
    ("6.3", "hi[i] - a[i], a[j] - lo[j]", "np.inf", "sum changed"),
    ("6.3", "- 2 * K[i, j]", "", "still rising"),
    ("6.4", "20_000", "5", "gap"),
    ("6.5", " - a.sum()", "", "sum to zero"),
    ("6.5", "old.clip(lo, hi)", "0 * old", "more than it must"),
    ("7.1", "- (1 - f_negative)", "- (2 + f_positive - f_negative)", "negative"),
    ("7.2", "np.abs(f)", "f", "pool's term"),
    ("7.3", "np.sort(labels)", "np.sign(np.sort(f))", "number of positive"),
    ("7.3", "return new", "return labels", "One more swap"),
    ("7.4", "(-f < s)", "(f > s)", "negative copies"),
    ("7.5", "[:10], inward[y[inward] < 0][:2]", "[:6], inward[y[inward] < 0][:6]", "infer"),
    ("8.1", "-losses", "losses", "weigh most"),
    ("8.2", "centre @ K @ centre", "K", "centred"),
    ("8.2", " * values[-m:]", "", "weights"),
    ("8.3", "np.linalg.inv", "", "related"),
    ("8.4", "y - inverse @ y / np.diag(inverse)", "K @ inverse @ y", "own label"),
    ("8.4", "y - inverse", "inverse", "residuals"),
    ("8.5", "np.resize([1, -1], n), 0.05", "np.zeros(n), 1", "10 points"),
    ("11.1", "np.abs(residuals)", "residuals", "two walls"),
    ("11.2", "cp.sum_squares(w) / 2", "cp.sum_squares(w)", "gap"),
    ("11.3", "- epsilon * cp.norm1(a)", "", "gap"),
    ("11.4", "[::-1]", "", "wider"),
    ("11.5", "(y.max() - y.min()) / 2", "abs(y - y.mean()).max()", "narrower"),
]


def code_of(cells):
    return [cell.source for cell in cells if cell.cell_type == "code"]


def solution_cells(name):
    return jupytext.read(FOLDER / "solutions" / f"{name}.py").cells


def run(code, seed):
    namespace = {}
    for cell in code:
        exec(cell, namespace)
        namespace["seed"] = seed
    return namespace


def answers(code, seed):
    return run([cell for cell in code if not cell.startswith("check(")], seed)


def verdict(number, answer, seed, unseen=0):
    return EXERCISES[number].grade(partial(attempt, answer), seed, unseen)


@pytest.fixture
def tool(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "tools")
    return importlib.import_module("refresh_exercises")


def test_every_sheet_has_a_source_and_checks_and_every_check_a_mistake():
    assert {path.stem for path in FOLDER.glob("*.ipynb")} == set(SHEETS)
    assert {path.stem for path in FOLDER.glob("solutions/*.py")} == set(SHEETS)
    assert all(4 <= len(sheet.exercises) <= 6 for sheet in SHEETS.values())
    assert {number for number, *_ in MISTAKES} == set(EXERCISES)


@pytest.mark.parametrize("name", SHEETS)
def test_the_sheet_matches_its_source_and_holds_no_solution(name, tool):
    sheet = nbformat.read(FOLDER / f"{name}.ipynb", 4)
    fresh = tool.student_copy(FOLDER / "solutions" / f"{name}.py")
    assert sheet == fresh, "run tools/refresh_exercises.py"
    text, secrets = "\n".join(cell.source for cell in sheet.cells), []
    for cell in solution_cells(name):
        secrets += cell.source.partition("# solution\n")[2].splitlines()
        secrets += re.findall(r"= (.*)  # solution", cell.source)
        secrets += cell.source.splitlines() if cell.source.startswith("**Answer") else []
    secrets = [line.strip() for line in secrets if len(line.strip()) > 12]
    assert len(secrets) > 6
    assert [line for line in secrets if line in text] == []
    written = re.findall(rf"\*\*Answer ([\d.]+)\.\*\* {re.escape(PLACEHOLDER)}", text)
    assert written == [e.number for e in SHEETS[name].exercises if e.explain]


def test_a_misplaced_mark_is_refused(tool):
    with pytest.raises(ValueError, match="leak"):
        tool.without_solution("x = (\n    42\n)  # solution")


@pytest.mark.parametrize("name", SHEETS)
def test_a_blank_sheet_runs_to_its_end_and_passes_nothing(name, capsys):
    run(code_of(nbformat.read(FOLDER / f"{name}.ipynb", 4).cells), seed=3)
    verdicts = re.findall(r"[✓✗].*? Not answered|✓", capsys.readouterr().out)
    assert verdicts == [f"✗ {e.number}: Not answered" for e in SHEETS[name].exercises]


@pytest.mark.parametrize("name", SHEETS)
def test_the_solutions_pass_on_seen_and_unseen_data(name, capsys):
    code = code_of(solution_cells(name))
    run(code, seed=1)
    assert capsys.readouterr().out.count("✓") == len(SHEETS[name].exercises)
    solved = answers(code, seed=20270001)
    for e in SHEETS[name].exercises:
        assert verdict(e.number, solved[e.name], 20270001, unseen=9) is None


@pytest.mark.parametrize(("number", "right", "wrong", "hint"), MISTAKES)
def test_a_typical_mistake_gets_its_hint(number, right, wrong, hint):
    exercise = EXERCISES[number]
    [name] = [name for name, sheet in SHEETS.items() if exercise in sheet.exercises]
    code = code_of(solution_cells(name))
    at = next(i for i, cell in enumerate(code) if cell.startswith(f'check("{number}"')) - 1
    assert right in code[at]
    code[at] = code[at].replace(right, wrong)
    assert hint in (verdict(number, answers(code, 0)[exercise.name], 0) or "it passed")


@pytest.mark.parametrize("name", SHEETS)
def test_hand_answers_may_be_rounded_but_not_borrowed(name):
    first, code = SHEETS[name].exercises[0], code_of(solution_cells(name))
    rounded = [np.round(answers(code, seed)[first.name], 3) for seed in range(20)]
    assert [verdict(first.number, rounded[seed], seed) for seed in range(20)] == [None] * 20
    borrowed = [verdict(first.number, rounded[seed - 1], seed) is None for seed in range(20)]
    assert sum(borrowed) <= 2


@pytest.mark.parametrize("junk", [0, np.nan, "text", [], [[1], [2, 3]], (1e300, 1e300), {}])
def test_nonsense_gets_a_hint_from_every_check(junk):
    assert all(verdict(number, lambda *_: junk, 0) for number in EXERCISES)


def test_an_answer_cannot_spoil_the_data_that_judges_it():
    def spoil(A, B, gamma):
        A[:], B[:] = 0, 0
        return np.ones((len(A), len(B)))

    assert "wrong rate" in verdict("3.2", spoil, 0)


def test_a_table_of_seen_answers_fails_on_unseen_data():
    table = {}
    assert verdict("11.5", lambda y: table.setdefault(y[0], np.ptp(y) / 2), 0) is None
    assert verdict("11.5", lambda y: table[y[0]], 0) is None
    assert "KeyError" in verdict("11.5", lambda y: table[y[0]], 0, unseen=5)


def test_bad_calls_name_their_cause():
    with pytest.raises(ValueError, match="no exercise 1.1"):
        check(1.1, 0, 0)
    with pytest.raises(ValueError, match="whole number"):
        given("1.1", "ada")
