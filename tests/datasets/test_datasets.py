import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from deepnlp import FileError, InputError, Tree, datasets
from deepnlp.datasets import _catalog
from deepnlp.datasets._chunks import chunk_tags

FILE = "uner-ewt/en_ewt-ud-dev.iob2"
CONTENTS = b"1\tYork\tB-LOC\t-\t-\n"
LOADED = [["York"]], [["B-LOC"]]


@pytest.fixture
def origin(tmp_path, monkeypatch):
    """Serves FILE from a folder. No other file has an origin."""
    folder, requests = tmp_path / "origin", []
    folder.mkdir()
    (folder / "dev").write_bytes(CONTENTS)

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}/dev"
        monkeypatch.setattr(
            datasets, "ORIGINS", {FILE: (url, hashlib.sha256(CONTENTS).hexdigest())}
        )
        monkeypatch.delenv("DEEPNLP_DATA", raising=False)
        monkeypatch.setenv("DEEPNLP_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder / "dev", requests
        server.shutdown()


def test_a_file_is_downloaded_once_and_again_if_it_is_damaged(origin, tmp_path):
    _, requests = origin
    assert datasets.load("uner-ewt", "dev") == datasets.load("uner-ewt", "dev") == LOADED
    assert requests == ["/dev"]
    assert datasets.paths("uner-ewt", "dev") == [tmp_path / "cache" / FILE]
    (tmp_path / "cache" / FILE).write_bytes(CONTENTS[:5])
    assert datasets.load("uner-ewt", "dev") == LOADED and len(requests) == 2


def test_a_changed_or_missing_origin_is_an_error_and_nothing_is_kept(origin, tmp_path):
    served, _ = origin
    served.write_bytes(b"1\tother\tO\t-\t-\n")
    with pytest.raises(FileError, match="does not match its checksum"):
        datasets.load("uner-ewt", "dev")
    served.unlink()
    with pytest.raises(FileError, match=r"cannot download .*404"):
        datasets.load("uner-ewt", "dev")
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []


def test_the_users_folder_comes_first(origin, tmp_path, monkeypatch):
    (tmp_path / FILE).parent.mkdir()
    (tmp_path / FILE).write_bytes(CONTENTS.replace(b"York", b"Hull"))
    monkeypatch.setenv("DEEPNLP_DATA", str(tmp_path))
    assert datasets.load("uner-ewt", "dev")[0] == [["Hull"]]
    assert origin[1] == []


def test_what_cannot_be_had_is_named(origin):
    with pytest.raises(FileNotFoundError, match=r"put it as conll2003/eng\.train .*DEEPNLP_DATA"):
        datasets.load("conll2003")
    with pytest.raises(InputError, match="no split 'dev'; it has train, test"):
        datasets.load("conll2000", "dev")
    with pytest.raises(InputError, match="no data set 'ewt'; there are ud-ewt"):
        datasets.describe("ewt")
    assert f"dev: {FILE} (can be downloaded)\ntest" in datasets.describe("uner-ewt")


def test_the_files_exist_and_match_the_checksums(real_data):
    for data in _catalog.DATA_SETS.values():
        assert all((real_data / file).exists() for files in data.splits.values() for file in files)
    for file, origin in _catalog.ORIGINS.items():
        assert hashlib.sha256((real_data / file).read_bytes()).hexdigest() == origin.sha256


@pytest.mark.parametrize(
    ("name", "split", "count"),
    [
        ("uner-ewt", "test", 2077),
        ("ewt-chunks", "dev", 1974),
        ("mr", "test", 1068),
        ("mr", "train", 9594),
        ("mpqa", "all", 10603),
        ("mnist", "test", 10000),
        ("semeval2010", "test", 2717),
    ],
)
def test_the_sizes(real_data, name, split, count):
    X, y = datasets.load(name, split)
    assert len(X) == len(y) == count


@pytest.mark.parametrize(
    ("tree", "tags"),
    [
        ("(NP (NP (DT a) (NN cup)) (PP (IN of) (NP (NN tea))))", "B-NP I-NP B-PP B-NP"),
        ("(NP (NP (NNP Ada) (POS 's)) (ADJP (RB very) (JJ old)) (NN dog))", "B-NP" + " I-NP" * 4),
        ("(NP (NP (NNS cats)) (CC and) (NP (NNS dogs)) (. .))", "B-NP O B-NP O"),
        ("(NP (NNS cats) (CC and) (NNS dogs) (, ,))", "B-NP I-NP I-NP O"),
        (
            "(VP (VBZ has) (ADVP (RB never)) (VP (VBN tried)"
            " (S (VP (TO to) (VP (VB go) (ADVP (RB far)))))))",
            "B-VP I-VP I-VP I-VP I-VP B-ADVP",
        ),
        (
            "(SBAR (IN if) (S (WHNP (WP who)) (VP (VB give) (PRT (RP up)))))",
            "B-SBAR B-NP B-VP B-PRT",
        ),
        ("(UH hi)", "O"),
    ],
)
def test_chunks_from_trees(tree, tags):
    assert chunk_tags(Tree.fromstring(tree)) == tags.split()
