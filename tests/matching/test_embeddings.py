import json

import numpy as np
import pytest

from pyreason.errors import SetupError
from pyreason.kb.importing import import_files
from pyreason.kb.store import KnowledgeBase
from pyreason.matching import embeddings
from pyreason.matching.embeddings import embeddings_of
from pyreason.matching.encoder import Encoder
from pyreason.matching.index import EXACT_LIMIT
from pyreason.matching.lexicon import shipped_lexicon
from pyreason.matching.resources import Resources
from pyreason.matching.settings import DEFAULT_ENCODER, MatchSettings
from pyreason.matching.vectors import unit_length
from pyreason.matching.vocabulary import Vocabulary

TEXTS = ["dog", "a very long phrase about nothing in particular", "piñata", "is not safe", "", "50%"]


@pytest.fixture(scope="module")
def encoder():
    return Encoder(DEFAULT_ENCODER)


@pytest.fixture(scope="module")
def original():
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(DEFAULT_ENCODER, device="cpu")


def imported(folder, words):
    table = folder.with_suffix(".tsv")
    table.write_text("".join(f"{word}\tis_a\tthing\n" for word in words))
    import_files([table], folder)
    return KnowledgeBase.open(folder)


def fresh_vectors(kb, encoder):
    return encoder.encode(kb.symbols.texts(range(len(kb.symbols))))


def test_agrees_with_sentence_transformers(encoder, original):
    expected = original.encode(TEXTS, normalize_embeddings=True)
    assert np.vecdot(unit_length(encoder.encode_as_written(TEXTS)), expected).min() > 0.98


def test_a_text_has_one_vector_in_any_batch(encoder):
    assert np.array_equal(encoder.encode(TEXTS * 50)[: len(TEXTS)], [encoder.encode([text])[0] for text in TEXTS])


def test_computed_once_and_extended_after_an_import(tmp_path, encoder):
    kb = imported(tmp_path / "kb", ["dog", "cat"])
    assert [embeddings_of(kb, encoder).encoded for _ in range(2)] == [3, 0]
    kb = imported(tmp_path / "kb", ["aardvark", "zebra"])
    found = embeddings_of(kb, encoder)
    assert found.encoded == 2
    assert np.array_equal(found.vectors, fresh_vectors(kb, encoder))


def test_not_used_for_other_symbols_of_the_same_number(tmp_path, encoder):
    embeddings_of(imported(tmp_path / "old", ["dog", "cat"]), encoder)
    kb = imported(tmp_path / "new", ["cow", "hen"])
    (tmp_path / "old" / "embeddings").rename(tmp_path / "new" / "embeddings")
    assert np.array_equal(embeddings_of(kb, encoder).vectors, fresh_vectors(kb, encoder))


def test_an_interrupted_run_is_resumed(tmp_path, encoder, monkeypatch):
    class Interrupted(Encoder):
        def encode(self, texts):
            if "word 7" in texts:
                raise KeyboardInterrupt
            return super().encode(texts)

    monkeypatch.setattr(embeddings, "PART_SIZE", 2)
    kb = imported(tmp_path / "kb", [f"word {number}" for number in range(10)])
    with pytest.raises(KeyboardInterrupt):
        embeddings_of(kb, Interrupted(DEFAULT_ENCODER))
    found = embeddings_of(kb, encoder)
    assert found.encoded == len(kb.symbols) - kb.symbols.find("word 7") // 2 * 2 < len(kb.symbols)
    assert np.array_equal(found.vectors, fresh_vectors(kb, encoder))


def test_a_damaged_file_is_computed_again(tmp_path, encoder):
    kb = imported(tmp_path / "kb", ["dog", "cat"])
    [file] = embeddings_of(kb, encoder).folder.glob("*.npy")
    file.write_bytes(file.read_bytes()[:200])
    assert np.array_equal(embeddings_of(kb, encoder).vectors, fresh_vectors(kb, encoder))


def test_a_model_in_a_folder_gets_embeddings_of_its_own(tmp_path, monkeypatch, cli, encoder):
    from sentence_transformers import SentenceTransformer

    kb = imported(tmp_path / "kb", ["dog", "cat"])
    usual = embeddings_of(kb, encoder)
    model = SentenceTransformer(DEFAULT_ENCODER, device="cpu", config_kwargs={"num_hidden_layers": 1})
    model.save(str(tmp_path / "model"), create_model_card=False)
    monkeypatch.setenv("PYREASON_CACHE", str(tmp_path / "cache"))
    other = Encoder(str(tmp_path / "model"))
    assert not other.is_ready
    report = json.loads(cli("kb", "embed", "--kb", kb.path, "--encoder", other.name, "--format", "json").stdout)
    assert other.is_ready
    assert report["encoded"] == 3
    assert report["folder"] != str(usual.folder)
    expected = model.encode(kb.symbols.texts(range(3)), normalize_embeddings=True)
    assert np.vecdot(unit_length(embeddings_of(kb, other).vectors), expected).min() > 0.98


def test_a_folder_without_a_model_is_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("PYREASON_CACHE", str(tmp_path / "cache"))
    (tmp_path / "empty").mkdir()
    with pytest.raises(SetupError, match="cannot load the encoder"):
        Encoder(str(tmp_path / "empty")).encode(["dog"])


def test_the_approximate_index_finds_what_brute_force_finds(tmp_path):
    words = [word for word in shipped_lexicon().entries if word.isalpha()]
    kb = imported(tmp_path / "kb", words[::6][: EXACT_LIMIT + 1000])
    resources, queries = Resources(kb, MatchSettings()), words[1::600]
    assert not list(resources.embeddings.folder.glob("*.faiss"))
    assert resources.embeddings.index is not None
    [file] = resources.embeddings.folder.glob("*.faiss")
    whole = file.read_bytes()
    file.write_bytes(whole[:999])
    assert (embeddings_of(kb, resources.encoder).index.ntotal, file.read_bytes()) == (len(kb.symbols), whole)
    similarity = unit_length(resources.encoder.encode(queries)) @ unit_length(resources.embeddings.vectors).T
    for among in (np.arange(len(kb.symbols), dtype=np.int32), np.arange(500, len(kb.symbols), dtype=np.int32)):
        places, ids, _ = Vocabulary(resources, []).nearest(queries, 10, among)
        expected = among[np.argsort(-similarity[:, among])[:, :10]]
        assert ids.min() >= among[0]
        assert (expected[places] == ids[:, None]).sum() / expected.size >= 0.95
