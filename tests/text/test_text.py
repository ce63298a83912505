"""Texts as vectors. A toy sentence model, which averages word vectors, stands in for a real one."""

import codecs
import os
import pickle
import socket
import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from tsvm_lib import datasets
from tsvm_lib.text import TextEncoder, encoder
from tsvm_lib.text.sentence_model import SentenceModel
from tsvm_lib.text.tfidf import LatentSemantics

WORDS = ["[UNK]", "the", "parcel", "came", "late", "refund", "please"]
VECTORS = np.random.default_rng(0).normal(size=(len(WORDS), 5)).astype(np.float32)
TEXTS = ["the parcel came late", "refund please", "refund the parcel please", "late"]


@pytest.fixture
def cache_folder(tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    monkeypatch.setattr("tsvm_lib.text.cache.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "text"


@pytest.fixture
def toy_model(tmp_path, cache_folder):
    from onnx import TensorProto, helper, numpy_helper, save
    from tokenizers import Tokenizer, models, pre_tokenizers

    tokenizer = Tokenizer(models.WordLevel({w: i for i, w in enumerate(WORDS)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    graph = helper.make_graph(
        [helper.make_node("Gather", ["vectors", "input_ids"], ["out"])],
        "toy",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, ["n", "length"])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, ["n", "length", 5])],
        [numpy_helper.from_array(VECTORS, "vectors")],
    )
    opsets = [helper.make_opsetid("", 13)]
    save(helper.make_model(graph, opset_imports=opsets, ir_version=8), tmp_path / "model.onnx")
    return str(tmp_path)


def test_with_all_its_directions_it_has_the_cosines_of_scikit_learns_tfidf():
    Z = LatentSemantics(10).fit(TEXTS).transform(TEXTS)
    W = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5)).fit_transform(TEXTS)
    np.testing.assert_allclose(Z @ Z.T, (W @ W.T).toarray(), atol=1e-5)


def test_an_unseen_word_is_known_by_its_pieces_and_an_empty_text_is_zero():
    model = LatentSemantics(10).fit(TEXTS)
    new, empty, _ = model.transform(["Refunded!", "", "..."])
    assert np.argmax(model.transform(TEXTS) @ new) == 1
    assert not empty.any()
    assert not LatentSemantics(10).fit(["", "..."]).transform(["word", ""]).any()


def test_an_embedding_is_the_mean_of_the_tokens_vectors(toy_model):
    means = np.array([VECTORS[[WORDS.index(w) for w in t.split()]].mean(axis=0) for t in TEXTS])
    expected = means / np.linalg.norm(means, axis=1, keepdims=True)
    np.testing.assert_allclose(SentenceModel(toy_model).embed(TEXTS), expected, atol=1e-3)


def test_the_cache_spares_the_work_holds_no_text_and_may_be_damaged(toy_model, cache_folder):
    first = SentenceModel(toy_model).embed(TEXTS)
    model = SentenceModel(toy_model)
    model._session = None
    assert np.array_equal(model.embed(TEXTS[::-1]), first[::-1])
    assert b"parcel" not in (cache_folder / "embeddings.sqlite").read_bytes()
    (cache_folder / "embeddings.sqlite").write_bytes(b"damaged" * 100)
    assert np.array_equal(SentenceModel(toy_model).embed(TEXTS), first)


def test_a_language_that_the_model_does_not_know_gets_tfidf(toy_model):
    foreign = [codecs.encode(text, "rot13") for text in TEXTS]
    fitted = TextEncoder(toy_model).fit(foreign)
    assert "knows only 0%" in fitted.notes_[0]
    assert np.array_equal(fitted.transform(foreign), TextEncoder("tfidf").fit_transform(foreign))
    fitted = pickle.loads(pickle.dumps(TextEncoder(toy_model).fit(TEXTS)))
    assert np.array_equal(fitted.transform(TEXTS)[:, :5], SentenceModel(toy_model).embed(TEXTS))


def test_without_the_extra_one_line_says_what_it_would_add(monkeypatch):
    monkeypatch.delenv(encoder.VARIABLE)
    monkeypatch.setattr("tsvm_lib.text.sentence_model.find_spec", lambda name: None)
    (note,) = TextEncoder().fit(TEXTS).notes_
    assert "tsvm_lib[text]" in note
    with pytest.raises(ValueError, match="needs the extra `text`"):
        TextEncoder("owner/model").fit(TEXTS)


def test_a_folder_that_holds_no_model_is_refused(toy_model, tmp_path):
    (tmp_path / "model.onnx").write_text("not a model")
    with pytest.raises(ValueError, match="not a usable sentence model"):
        SentenceModel(toy_model)
    (tmp_path / "model.onnx").unlink()
    with pytest.raises(ValueError, match=r"needs tokenizer\.json"):
        SentenceModel(toy_model)
    with pytest.raises(ValueError, match="no folder"):
        SentenceModel(str(tmp_path / "absent"))


def test_with_no_network_and_no_copy_the_error_names_the_ways_out(cache_folder, tmp_path):
    lines = [f"parcel number {i} came late,{'ab'[i] if i < 2 else ''}\n" for i in range(30)]
    (tmp_path / "t.csv").write_text("text,label\n" + "".join(lines))
    with socket.socket() as closed:  # bound, but not listening
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        folders = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE"], str(tmp_path))
        env = os.environ | folders | {"HF_ENDPOINT": hub, "NO_PROXY": "*", encoder.VARIABLE: ""}
        command = [sys.executable, "-m", "tsvm_lib.cli", "label", "t.csv", "--out", "o.csv"]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.returncode == 2
    (line,) = done.stderr.splitlines()
    assert "--text-model FOLDER" in line
    assert "--text-model tfidf" in line
    assert not (tmp_path / "o.csv").exists()


def test_the_default_model_knows_english_and_what_it_means(cache_folder):
    try:
        model = SentenceModel()
    except ValueError as error:
        if "Cannot download" not in str(error):
            raise
        pytest.skip("the model is not here, and its hub cannot be reached")
    asked, same, other, _ = model.embed(
        ["my card was stolen", "a thief took it", "my rate was low", ""]
    )
    assert asked @ same > asked @ other
    english = datasets.load("banking77").X[:100]
    foreign = ["Ma nouvelle carte n'est toujours pas arrivée", "我还没有收到我的新卡"]
    assert model.known_share(foreign) < encoder.MIN_KNOWN_SHARE < model.known_share(english)
