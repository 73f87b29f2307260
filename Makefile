# For machines without ROS: everything lands in .venv. With ROS installed, see docs/robot.md.

SHELL := bash
export PYTHON ?= python3
UV := .venv/bin/uv
UV_VERSION := 0.14.0
DATA ?= $(wildcard ../shared/data)
IN_ENV := . tools/env.sh &&

SYSTEM_PACKAGES := g++:g++ cmake:cmake python3-dev:Python.h python3-venv:ensurepip \
	libegl1:libEGL.so.1 libgl1:libGL.so.1 libgomp1:libgomp.so.1 libusb-1.0-0:libusb-1.0.so.0 libx11-6:libX11.so.6
BUILD_INPUTS := CMakeLists.txt package.xml tools/build.sh $(wildcard msg/* srv/* action/* tools/interfaces/*/*/*)
NODES := $(patsubst hier_seg/ros/%_node.py,.venv/workspace/install/lib/hier_seg/%,$(wildcard hier_seg/ros/*_node.py))

.PHONY: setup models demo test lint benchmark lock clean

setup: .venv/built

models: setup
	$(IN_ENV) hier-seg models

demo: models
	$(IN_ENV) hier-seg demo

test: lint models
	$(IN_ENV) pytest

lint: setup
	$(IN_ENV) ruff check && ruff format --check && mypy && lint-imports

# DATA holds the real frames; without them, frames are rendered. ARGS are options such as --quick.
benchmark: models
	$(IN_ENV) python -m benchmarks $(DATA) --json out/benchmark.json $(ARGS)

# Pin requirements.txt: for this environment, and for a ROS 2 Jazzy machine.
lock: $(UV)
	$(UV) pip compile -q requirements.txt tools/locks/development.in -c tools/locks/constraints.txt \
		--python-version 3.11 --no-annotate --custom-compile-command 'make lock' -o tools/locks/development.txt
	$(UV) pip compile -q requirements.txt -c tools/locks/constraints.txt --universal \
		--python-version 3.12 --no-annotate --custom-compile-command 'make lock' -o tools/locks/jazzy.txt

clean:
	rm -rf .venv

$(UV):
	@$(PYTHON) -c 'import sys; sys.version_info[:2] in ((3, 11), (3, 12)) or sys.exit("The ROS wheels need Python 3.11 or 3.12. Name one, as in: make demo PYTHON=python3.12")'
	tools/system_packages.sh $(SYSTEM_PACKAGES)
	$(PYTHON) -m venv .venv
	.venv/bin/pip install -q uv==$(UV_VERSION)

.venv/installed: tools/locks/development.txt setup.cfg | $(UV)
	$(UV) pip install -q --python .venv --compile-bytecode --no-deps -r tools/locks/development.txt -e .
	touch $@

# A node that has no executable yet calls for a build.
$(NODES):

.venv/built: $(BUILD_INPUTS) $(NODES) .venv/installed
	tools/build.sh
	touch $@
