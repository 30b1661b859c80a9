"""What an earlier release saved must open in this one, and predict the same."""

import json
import pickle
import shutil

import pytest
from cases import CASES
from oracles import saved_tensors
from safetensors.numpy import load_file
from saved_models import FOLDER, MODELS, predict, resumable_training

import deepnlp


def test_there_is_one_of_each_kind():
    assert {case.cls._kind for case in CASES} | {"annotator", "graph"} <= set(MODELS)


def unpickle(path):
    return pickle.loads(path.with_suffix(".pickle").read_bytes())


@pytest.mark.parametrize("open_model", [deepnlp.load, unpickle])
@pytest.mark.parametrize("name", MODELS)
def test_it_opens_whole_and_predicts_the_same(name, open_model):
    path = FOLDER / f"{name}.safetensors"
    model = open_model(path)
    expected = json.loads(path.with_suffix(".json").read_text())
    assert expected and predict(name, model) == pytest.approx(expected, abs=2e-4)
    kept = saved_tensors(model)
    assert all(kept[key].tobytes() == own.tobytes() for key, own in load_file(path).items())


def test_a_checkpoint_resumes(tmp_path):
    model = resumable_training(shutil.copy(FOLDER / "tagger.checkpoint", tmp_path))
    saved = load_file(FOLDER / "tagger.checkpoint")
    assert (saved_tensors(model)["embeddings"] == saved["embeddings"]).all()
