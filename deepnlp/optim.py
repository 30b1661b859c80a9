"""Settings for the native trainer. Pass one as a model's ``optimizer=``.

A field left as None takes its default. A name such as ``"sgd"`` stands for ``SGD()``.

>>> from deepnlp import Tagger, optim
>>> tagger = Tagger(optimizer=optim.SGD(learning_rate=0.2, schedule="1/t", average=0.5))
"""

from deepnlp._base.optimizers import CG, LBFGS, SGD, AdaGrad, Adam, Optimizer

__all__ = ["CG", "LBFGS", "SGD", "AdaGrad", "Adam", "Optimizer"]
