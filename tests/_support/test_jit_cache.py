"""Whatever happens to the compiled code on disk, a compiled function gives the right answer."""

import os
import runpy
from pathlib import Path

import numba
import pytest
from numba.core import caching

SOURCE = """\
from tsvm_lib._support.jit import compiled

@compiled
def scaled(x):
    return 2 * x
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Each call gives the function as a new process would have it, with nothing compiled."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "loops.py").write_text(SOURCE)
    return lambda: runpy.run_path(str(tmp_path / "loops.py"), run_name=__name__)["scaled"]


def files(function):
    return sorted(Path(function.stats.cache_path).iterdir())


def loads(function):
    return sum(function.stats.cache_hits.values())


def test_code_is_compiled_once_for_each_signature(start):
    for expected_loads in (0, 2):
        scaled = start()
        assert (scaled(3), scaled(0.25), loads(scaled)) == (6, 0.5, expected_loads)


def test_an_edit_that_keeps_the_size_and_the_time_is_noticed(start, tmp_path):
    assert start()(3) == 6
    before = (source := tmp_path / "loops.py").stat()
    source.write_text(SOURCE.replace("2", "5"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert start()(3) == 15


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda code: code[:-50], lambda code: code[:900] + b"\xff" * 64 + code[964:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_replaced(start, damage):
    (scaled := start())(3)
    for path in files(scaled):
        path.write_bytes(damage(path.read_bytes()))
    for expected_loads in (0, 1):
        scaled = start()
        assert (scaled(3), loads(scaled)) == (6, expected_loads)


def test_a_full_disk_leaves_no_file(start):
    resource = pytest.importorskip("resource")
    scaled, before = start(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        assert scaled(3) == 6
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert files(scaled) == []


def test_two_signatures_saved_at_once_both_keep_their_code(start, monkeypatch):
    first, second, replace = start(), start(), os.replace

    def let_the_second_cut_in(source, target):
        monkeypatch.setattr(os, "replace", replace)
        second(0.25)
        replace(source, target)

    monkeypatch.setattr(os, "replace", let_the_second_cut_in)
    first(3)
    later = start()
    assert (later(0.25), later(3), loads(later)) == (0.5, 6, 2)


def test_another_signatures_code_is_never_loaded(start):
    scaled = start()
    scaled(3), scaled(0.25)
    a, b = [path for path in files(scaled) if path.suffix == ".nbc"]
    contents = a.read_bytes(), b.read_bytes()
    b.write_bytes(contents[0]), a.write_bytes(contents[1])
    later = start()
    assert (later(0.25), later(3), loads(later)) == (0.5, 6, 0)


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (caching, "FunctionCache"),
        (caching.CompileResultCacheImpl, "reduce"),
        (caching.CompileResultCacheImpl, "rebuild"),
    ],
)
def test_a_change_in_numbas_internals_only_costs_the_cache(start, monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    for _ in range(2):
        scaled = start()
        assert (scaled(3), loads(scaled)) == (6, 0)
