# Every target sets up what it needs in .venv. PYTHON chooses the interpreter.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip --quiet
export PATH := $(CURDIR)/$(BIN):$(PATH)

# The build leaves out the kernels that this machine cannot run, unless THIS_MACHINE is empty.
THIS_MACHINE ?= $(if $(shell command -v nvidia-smi),,-DDEEPNLP_CUDA=OFF) \
  $(if $(shell grep -sL avx512f /proc/cpuinfo),'-DDEEPNLP_INSTRUCTION_SETS=baseline;avx2')

NATIVE_SOURCES = $(shell find src csrc tests/native tests/cuda_stand_in -type f) $(wildcard deepnlp/io/*.pyx)
CPP_FILES = $(filter %.cpp %.hpp %.c %.h %.cu %.cuh,$(NATIVE_SOURCES) $(wildcard examples/c*/* benchmarks/native/*))

.PHONY: demo test lint format bench clean

demo: $(VENV)/built
	$(BIN)/python examples/demo.py

# Two processes run the tests, so those that want several threads ask for them.
test: $(VENV)/built $(VENV)/extra-test
	$(BIN)/cmake --build build/editable --target deepnlp_tests
	build/editable/deepnlp_tests
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -n 2 --dist loadgroup

lint: $(VENV)/built $(VENV)/extra-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	@$(BIN)/clang-format --dry-run --Werror $(CPP_FILES)
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest --concise --mypy-config-file pyproject.toml deepnlp._core

format: $(VENV)/extra-lint
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CPP_FILES)

bench: $(VENV)/built $(VENV)/extra-bench
	$(BIN)/python -m benchmarks.compare

clean:
	rm -rf $(VENV) build .asv deepnlp/include deepnlp/lib deepnlp/*.so deepnlp/io/*.so

# The build tools live in the environment, so that a rebuild compiles only what has changed.
$(VENV)/tools: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(PIP) install 'tomli; python_version < "3.11"'
	$(BIN)/python tools/requirements.py build > $@.txt
	$(PIP) install -r $@.txt
	touch $@

$(VENV)/extra-%: $(VENV)/tools
	$(BIN)/python tools/requirements.py $* > $@.txt
	$(PIP) install -r $@.txt
	touch $@

# The dependencies are installed while the engine compiles.
$(VENV)/installed: $(VENV)/tools setup.py
	@echo "Compiling deepnlp. The first build takes about three minutes."
	$(MAKE) --no-print-directory $(VENV)/extra-run & \
	DEEPNLP_CMAKE_ARGS="-DDEEPNLP_TESTS=ON $(THIS_MACHINE) $(DEEPNLP_CMAKE_ARGS)" \
	  $(PIP) install --no-build-isolation --no-deps --editable . && wait $$!
	touch $@

$(VENV)/built: $(VENV)/installed $(NATIVE_SOURCES)
	$(BIN)/cmake --build build/editable
	$(BIN)/cmake --install build/editable --strip --prefix $(CURDIR) > /dev/null
	touch $@
