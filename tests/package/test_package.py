import itertools
import re
import runpy
import subprocess
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import dump_svmlight_file

from deepnlp import _core

ROOT = Path(__file__).parents[2]
LAYERS = ["deepnlp", "base", "kernels", "graph", "store", "train", "text", "models", "api"]


def test_importing_loads_nothing_heavy(run_python):
    loaded = run_python("import sys, deepnlp; print(*sys.modules)").stdout.split()
    assert "deepnlp._core" in loaded
    assert not {"numpy", "scipy", "sklearn", "click", "tqdm", "xopen", "pandas"} & set(loaded)


@pytest.mark.parametrize("name", _core.supported_instruction_sets())
def test_each_instruction_set_can_be_chosen_and_reads_the_same_model(
    name, trip_tagger, tmp_path, run_python
):
    trip_tagger.save(tmp_path / "m")
    script = """
import sys, deepnlp
print(deepnlp._core.instruction_set(), deepnlp.load(sys.argv[1]).predict([["to", "York"]]))
"""
    assert (
        run_python(script, tmp_path / "m", DEEPNLP_ISA=name).stdout == f"{name} [['O', 'B-TO']]\n"
    )


def test_an_unknown_instruction_set_is_an_error(run_python):
    result = run_python("import deepnlp; deepnlp.Tagger().fit([['a']], [['X']])", DEEPNLP_ISA="mmx")
    assert (
        "InputError: DEEPNLP_ISA is 'mmx', but this processor supports only: baseline"
        in result.stderr
    )


def test_kernel_objects_define_nothing_outside_their_own_namespace():
    """Or the linker could give AVX-512 code to a caller on an older processor."""
    objects = list(ROOT.glob("build/editable/CMakeFiles/deepnlp_avx*.dir/**/*.o"))
    if not objects:
        pytest.skip("there is no x86-64 build in this checkout")
    for path in objects:
        isa = re.search(r"deepnlp_(\w+)\.dir", str(path))[1]
        symbols = subprocess.check_output(
            ["nm", "--defined-only", "--extern-only", path], text=True
        )
        assert [line for line in symbols.splitlines() if isa not in line] == []


def test_each_layer_includes_only_those_before_it():
    core = ROOT / "src" / "core"
    files = [path for layer in LAYERS[1:] for path in (core / layer).rglob("*.[ch]*")]
    assert files
    for path in files:
        own = LAYERS.index(path.relative_to(core).parts[0])
        included = re.findall(r'#include "(\w+)/', path.read_text())
        assert all(LAYERS.index(layer) <= own for layer in included), path


def test_the_custom_cell(capsys):
    runpy.run_path(str(ROOT / "examples" / "custom_cell.py"))
    assert float(capsys.readouterr().out.split()[-1]) > 0.8


def test_the_demo(capsys):
    runpy.run_path(str(ROOT / "examples" / "demo.py"), run_name="__main__")
    shown = capsys.readouterr().out
    assert "[V flew]" in shown and re.search(r"FROM +Ljubljana.*\n +TO +Zagreb", shown)


def test_the_adverb_pairs_example(write, capsys):
    """The adjective says which ratings are likelier, and "not" turns that round."""
    rows = ["Token,Rating,TokenCount,RatingWideCount"]
    adverbs, adjectives = ["so", "very", "quite", "too", "not"], list("abcdefghijklmnopqrst")
    for adverb, adjective, rating in itertools.product(adverbs, adjectives, range(1, 11)):
        rises = (adjective in adjectives[:10]) != (adverb == "not")
        rows.append(f"{adverb} {adjective},{rating},{rating if rises else 11 - rating},1000")
    runpy.run_path(str(ROOT / "examples" / "adverb_pairs.py"))["main"](write("\n".join(rows)))
    baseline, *cells = map(float, re.findall(r"\d\.\d+", capsys.readouterr().out))
    assert min(cells) < baseline / 2


def test_the_scenes_example(tmp_path, capsys):
    runpy.run_path(str(ROOT / "examples" / "scenes.py"))["main"](tmp_path / "scene.png", images=60)
    alone, in_tree = map(float, re.findall(r"\d\.\d+", capsys.readouterr().out))
    assert in_tree > alone > 0.5
    assert (tmp_path / "scene.png").read_bytes().startswith(b"\x89PNG")


def test_the_domain_adaptation_example(tmp_path, capsys):
    """Each domain has words of its own for praise and blame, beside some that are shared."""
    rng = np.random.default_rng(0)
    for domain, part in itertools.product((1, 2), ("train", "test")):
        y = rng.integers(2, size=300)
        shares = np.zeros((300, 3, 2, 8))
        shares[:, [0, domain]] = 0.05
        shares[range(300), 0, y], shares[range(300), domain, y] = 0.15, 0.3
        X = rng.random((300, 48)) < shares.reshape(300, 48)
        dump_svmlight_file(1.0 * X, y, str(tmp_path / f"shop{domain}_{part}.svmlight"))
    runpy.run_path(str(ROOT / "examples" / "domain_adaptation.py"))["main"](tmp_path)
    assert re.search(r"shop1 to shop2 .*\n.*\ntransfer_ratio", capsys.readouterr().out)
