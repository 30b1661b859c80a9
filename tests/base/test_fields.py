"""The constructors that are made from the estimators' fields."""

import dataclasses
import inspect
import pickle

import pytest
from sklearn.base import clone

import deepnlp
from tests.support.cases import CASES

SHARED = "epochs batch_size optimizer learning_rate l1 l2 dropout feature_dropout patience"
SHARED += " random_state n_threads device verbose"


class Brief(deepnlp.MLPClassifier):
    remark: str = "no option"

    def __init__(self, hidden=4):
        super().__init__(hidden=hidden, epochs=2)


class Remarked(deepnlp.MLPClassifier):
    remark: str = "no option"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.cls.__name__)
def test_a_kinds_own_options_come_before_the_shared_ones(case):
    names = [name for name in inspect.signature(case.cls).parameters if name != "input_dropout"]
    shared = [name for name in SHARED.split() if name in names]
    assert names[-len(shared) :] == shared
    assert not dataclasses.is_dataclass(case.cls)


def test_a_misspelled_option_is_refused_in_the_name_of_the_class():
    with pytest.raises(TypeError, match=r"^Tagger.__init__\(\) got an unexpected .* 'epoch'"):
        deepnlp.Tagger(epoch=1)


def test_a_subclass_keeps_its_own_constructor():
    model = clone(Brief(3)).fit([[0], [1]], ["a", "b"])
    assert repr(model) == "Brief(hidden=3)" and model.settings_["hidden"] == (3,)
    assert pickle.loads(pickle.dumps(model)).epochs == 2


def test_an_attribute_of_a_subclass_is_no_option():
    assert Remarked().get_params() == deepnlp.MLPClassifier().get_params()
