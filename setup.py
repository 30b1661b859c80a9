"""Has CMake build the extensions and libdeepnlp. DEEPNLP_CMAKE_ARGS passes it more options."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).parent.resolve()
CORE = ROOT / "src" / "core"


class CMakeBuild(build_ext):
    def build_extensions(self) -> None:
        import nlohmann_json
        import pybind11

        # An editable install gets a temporary folder, which would make every build a full one.
        folder = ROOT / "build" / "editable" if self.editable_mode else Path(self.build_temp)
        definitions = {
            "BUILD_SHARED_LIBS": "ON",
            "DEEPNLP_PYTHON": "ON",
            "DEEPNLP_JSON_INCLUDE_DIR": Path(nlohmann_json.__file__).parent / "include",
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
        }
        configure = ["-S", str(CORE), "-B", str(folder), "-G", "Ninja"]
        configure += [f"-D{name}={value}" for name, value in definitions.items()]
        configure += shlex.split(os.environ.get("DEEPNLP_CMAKE_ARGS", ""))
        commands = [configure, ["--build", str(folder)]]
        # Of an editable install, setuptools would bring only the extensions into the source tree.
        for prefix in [self.build_lib, *([str(ROOT)] if self.editable_mode else [])]:
            commands.append(
                ["--install", str(folder), "--strip", "--prefix", os.path.abspath(prefix)]
            )
        for arguments in commands:
            subprocess.run(["cmake", *arguments], check=True)


def version() -> str:
    found = re.search(r"project\(deepnlp VERSION (\S+)", (CORE / "CMakeLists.txt").read_text())
    assert found
    return found[1]


readers = [f"deepnlp.io.{path.stem}" for path in sorted(ROOT.glob("deepnlp/io/*.pyx"))]
setup(
    version=version(),
    ext_modules=[Extension(name, sources=[]) for name in ["deepnlp._core", *readers]],
    cmdclass={"build_ext": CMakeBuild},
)
