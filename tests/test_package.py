import re
import runpy
import subprocess
from pathlib import Path

import pytest

from deepnlp import _core

ROOT = Path(__file__).parents[1]
LAYERS = ["deepnlp", "base", "kernels", "graph", "store", "train", "text", "models", "api"]


def test_importing_loads_nothing_heavy(run_python):
    loaded = run_python("import sys, deepnlp; print(*sys.modules)").stdout.split()
    assert "deepnlp._core" in loaded
    assert not {"scipy", "sklearn", "click", "tqdm", "xopen", "pandas"} & set(loaded)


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
    assert re.search(r"FROM +Ljubljana.*\n +TO +Zagreb", capsys.readouterr().out)
