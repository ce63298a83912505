"""`tsvm label` from end to end."""

import csv
import io
import os
import re
import subprocess
import sys
from html import escape
from html.parser import HTMLParser

import pytest

from tsvm_lib.cli.main import main
from tsvm_lib.tables import read_table
from tsvm_lib.tables.labelling import label_table


def label(table, out, *options):
    return main(["label", str(table), "--target", "kind", "--out", str(out), *map(str, options)])


def rows_of(path):
    return list(csv.reader(io.StringIO(path.read_text("utf-8"))))


def test_labels_every_row_and_keeps_the_rest(save, blobs, tmp_path, capsys):
    text, truth = blobs
    out = tmp_path / "new folder" / "out.csv"
    assert label(save("Survey\n\n" + text), out) == 0
    header, *rows = rows_of(out)
    assert header == ["id", "width", "height", "kind", "predicted", "confidence", "review"]
    assert [",".join(row[:4]) for row in rows] == text.splitlines()[1:]
    assert [row[4] for row in rows] == truth
    assert [float(row[5]) for row in rows[:8]] == [1] * 8
    assert all(0.5 < float(row[5]) <= 1 for row in rows[8:])
    said = capsys.readouterr().out
    assert re.match(r"Expected accuracy: \d+% \(90% interval \d+% to \d+%\)", said)
    for words in ("title", "an identifier", "scaled", "unlabelled rows h", "labelling next"):
        assert words in said


def test_a_given_label_is_kept_even_against_the_evidence(save, blobs):
    result = label_table(read_table(save(blobs[0].replace("crème", "rosé", 1))))
    assert result.rows.iloc[0][["predicted", "confidence"]].tolist() == ["rosé", 1]


def test_asks_for_unlabelled_rows_and_never_twice_for_one(save, blobs):
    copies = "".join(f"1{line[1:]}\n" for line in blobs[0].splitlines()[9:])
    result = label_table(read_table(save(blobs[0] + copies)))
    asked = result.label_next(100)
    assert sorted((asked.index - 10) % 32) == list(range(32))
    assert asked.index.min() >= 10


def test_a_row_without_features_gets_the_class_shares_and_is_not_asked_for(save, blobs):
    copies = "".join(f"1{line[1:]}\n" for line in blobs[0].splitlines()[10::2])  # all rosé
    result = label_table(read_table(save(blobs[0] + copies + "999,,,\n")))
    assert result.rows.iloc[-1]["predicted"] == "rosé"
    assert result.rows.iloc[-1]["confidence"] == pytest.approx(36 / 56, abs=0.05)
    assert result.rows.index[-1] not in result.label_next(100).index


def test_its_own_output_gives_the_same_labels(save, blobs, tmp_path):
    label(save(blobs[0]), tmp_path / "one.csv")
    label(tmp_path / "one.csv", tmp_path / "two.csv")
    assert rows_of(tmp_path / "two.csv") == rows_of(tmp_path / "one.csv")


def test_svmlight(save, tmp_path):
    text = "".join(f"{y} {k}:1 30:0.{i + 1}\n" for i, (y, k) in enumerate([(1, 1), (-1, 2)] * 3))
    assert label(save(text + "0 1:1 30:0.3\n0 2:1 30:0.4\n", "t.dat"), tmp_path / "o.csv") == 0
    assert [row[:3] for row in rows_of(tmp_path / "o.csv")[-2:]] == [
        ["0", "1:1 30:0.3", "1"],
        ["0", "2:1 30:0.4", "-1"],
    ]
    options = ["--target", "label", "--out", str(tmp_path / "again.csv")]
    assert main(["label", str(tmp_path / "o.csv"), *options]) == 0
    assert rows_of(tmp_path / "again.csv") == rows_of(tmp_path / "o.csv")


@pytest.mark.parametrize(
    ("out", "options", "message"),
    [
        ("table.csv", [], "never overwritten"),
        ("link.csv", [], "never overwritten"),
        ("old.csv", ["--report", "table.csv"], "never overwritten"),
        ("old.csv", ["--target", "knid"], "Did you mean 'kind'"),
        ("old.csv", ["--target", "width"], "continuous"),
        ("old.csv", ["--ignore", "nothing"], "no column 'nothing'"),
        ("old.csv", ["--ignore", "id", "--text", "id"], "both"),
        ("old.csv", ["--ignore", "kind"], "holds the labels"),
        ("old.csv", ["--delimiter", "."], "one character"),
        ("old.csv", ["--learn-from", "old.csv"], "never overwritten"),
        ("old.csv", ["--learn-from", "none.csv"], "no file none.csv"),
        ("old.csv", ["--groups", "kind"], "holds the labels"),
        ("old.csv", ["--target", "verdict"], "add an empty column"),
        ("out.docx", [], "must end in"),
    ],
)
def test_a_refusal_is_one_line_and_changes_nothing(
    save, blobs, tmp_path, monkeypatch, capsys, out, options, message
):
    monkeypatch.chdir(tmp_path)
    os.link(save(blobs[0]), "link.csv")
    save("earlier result", "old.csv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert label("table.csv", out, *options) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_leaves_the_earlier_output_and_keeps_the_new(save, blobs, monkeypatch):
    def no_space(descriptor):
        raise OSError(28, "No space left on device")

    table, out = save(blobs[0]), save("earlier result", "out.csv")
    monkeypatch.setattr(os, "fsync", no_space)
    assert label(table, out) != 0
    assert out.read_text() == "earlier result"
    (kept,) = out.parent.glob("out-new-*.csv")
    assert [row[4] for row in rows_of(kept)[1:]] == blobs[1]


class Page(HTMLParser):
    """The tags of a page, and the texts in each of its table rows."""

    def __init__(self, html):
        super().__init__()
        self.tags, self.rows = [], [[]]
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        if tag == "tr":
            self.rows.append([])

    def handle_endtag(self, tag):
        if tag == "table":  # what follows is no part of its last row
            self.rows.append([])

    def handle_data(self, data):
        if data.strip():
            self.rows[-1].append(data)


def test_the_report_shows_the_files_labels_as_text(save, blobs, tmp_path):
    text = blobs[0].replace("crème", "<b>bold</b>").replace("rosé", r"$\x$")
    table = save(text.replace("width", "<i>w</i> $x$"))
    assert label(table, tmp_path / "o.csv", "--report", tmp_path / "r.html") == 0
    html = (tmp_path / "r.html").read_text("utf-8")
    page = Page(html)
    assert not {"b", "i", "script"} & set(page.tags)
    assert page.tags.count("img") == 2
    assert ["<i>w</i> $x$", "scaled"] in page.rows
    assert [r"$\x$", "4", "16"] in [row[:3] for row in page.rows]
    asked = [row for row in rows_of(tmp_path / "o.csv") if row[6] == "label next"]
    assert len(asked) == 10
    assert all(f"<q>{row[0]}</q>: <code>{escape(row[4])}</code>" in html for row in asked)
    assert "<title>Labels for table.csv</title>" in html
    opening = ["What was done", "How far to trust it", "How to check", "What to do next"]
    assert re.findall("<h2>(.*)</h2>", html)[:4] == opening


def test_the_report_has_a_key_to_names_that_its_figures_cannot_show(save, blobs, tmp_path):
    table = save(blobs[0].replace("crème", "苦情").replace("rosé", "質問"))
    assert label(table, tmp_path / "o.csv", "--report", tmp_path / "r.html") == 0
    html = (tmp_path / "r.html").read_text("utf-8")
    key = {row[0]: row[1] for row in Page(html).rows if len(row) == 2}
    assert {key["苦情"], key["質問"]} < {"class 1", "class 2", "class 3"}
    assert key["苦情"] != key["質問"]
    assert "Glyph" not in html


def test_a_full_temporary_folder_is_named_and_leaves_no_workbook(save, tmp_path):
    pytest.importorskip("resource")
    table = save("x,kind\n1,a\n2,b\n" + "".join(f"{i / 7},\n" for i in range(300)))
    script = (
        "import resource, sys; from tsvm_lib.cli.main import main;"
        "main([*sys.argv[1:], '--out', 'warm.csv']);"  # so that compiled code is already saved
        "sys.modules['tsvm_lib.cli.files'].PROBE_BYTES = 1;"  # the output's own disk has room
        "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000));"
        "sys.exit(main([*sys.argv[1:], '--out', 'out.xlsx']))"
    )
    command = [sys.executable, "-c", script, "label", table]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2
    assert "Cannot write the workbook: the temporary folder is full" in done.stderr.splitlines()[-1]
    assert not (tmp_path / "out.xlsx").exists()


def test_a_read_only_output_is_left_alone(save, blobs, monkeypatch, capsys):
    table, out = save(blobs[0]), save("earlier result", "out.csv")
    monkeypatch.setattr(os, "access", lambda path, mode: path != out)  # chmod does not bind root
    assert label(table, out) != 0
    assert "read-only" in capsys.readouterr().err
    assert out.read_text() == "earlier result"
