# A thin front to CMake. Only `demo`, `dist` and `test` install missing system packages, and not inside a conda environment.
JOBS ?= $(shell nproc)

.PHONY: all packages demo python dist test clean
.NOTPARALLEL:

all: build/CMakeCache.txt
	cmake --build build -j $(JOBS)

build/CMakeCache.txt:
	cmake -S . -B build $(if $(shell command -v ninja),-G Ninja) $(CMAKE_OPTIONS) || { rm -f $@; exit 1; }

packages:
	$(if $(CONDA_PREFIX),,scripts/install-packages $$(cat packages.txt))

demo: packages all
	build/aureole -shape prism 6 2 -eq_rad 1 -lambda 0.55 -m 1.311 2.3e-9 -prop 1 0 0 -dir build/demo

.venv/installed: requirements-dev.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet -r requirements-dev.txt
	touch $@

python: .venv/installed build/CMakeCache.txt
	cmake build -DAUREOLE_PYTHON=ON -DPython_EXECUTABLE=$(CURDIR)/.venv/bin/python
	cmake --build build -j $(JOBS)

dist: packages python
	.venv/bin/python scripts/package.py build dist

test: packages python
	ctest --test-dir build --output-on-failure -j $(JOBS)
	.venv/bin/pytest -q -n $(JOBS)

clean:
	rm -rf build build-sanitize dist .venv
