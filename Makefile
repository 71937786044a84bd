PYTHON ?= python3
BIN := .venv/bin
POSTGRES := src/mcpmark_inspect/services/postgres
READY := .venv/ready
# One more than there are cores, as many tests wait for a time limit.
WORKERS ?= $(shell $(BIN)/python -c 'import psutil; print((psutil.cpu_count(logical=False) or 1) + 1)')
BENCHMARKS ?= $(basename $(notdir $(wildcard benchmarks/[a-z]*.py)))

.PHONY: demo test browser lint audit bench check-agents check-faults check-clumsy check-install check-containers check-real-model lock
.PHONY: check-notion-server check-manual check-episodes check-verifiers states

$(READY): pyproject.toml requirements-dev.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement requirements-dev.txt --editable .
	touch $@

demo: $(READY)
	$(BIN)/inspect eval mcpmark_inspect/notion --solver mcpmark_inspect/reference --model none --epochs 4
	@echo
	@echo "That was each task's own solution, with no model. To read the runs:"
	@echo "    $(BIN)/inspect view"
	@echo "To run a real model:"
	@echo "    OPENAI_API_KEY=... $(BIN)/inspect eval mcpmark_inspect/notion --model openai/gpt-5 --epochs 4"

# The one thing that the package cannot count on installing by itself.
browser:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && ! command -v chromium-headless-shell >/dev/null; \
	then apt-get update -qq && apt-get install -qq --no-install-recommends chromium-headless-shell fonts-liberation; fi

test: $(READY) browser
	@$(BIN)/python -m compileall -q src tasks
	$(BIN)/pytest --numprocesses $(WORKERS) --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/inspect-evals-lint mcpmark_inspect
	@# CI does not run the long checks, but they must at least load.
	$(BIN)/pytest --collect-only --quiet --quiet checks/*.py checks/verdicts

audit: $(READY) browser
	$(BIN)/pytest checks/bundled.py --numprocesses auto
	$(BIN)/pytest checks/verdicts --numprocesses auto --dist loadfile
	$(BIN)/mcpmark-inspect audit --seeds 0,1,2
	$(BIN)/mcpmark-inspect audit --seeds 0,1,2 --suite ask

bench: $(READY) browser
	@$(BIN)/python -m compileall -q src tasks
	$(BIN)/pytest checks/benchmark_model.py
	for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name || exit; done

check-faults: $(READY) browser
	$(BIN)/pytest checks --ignore checks/test_clumsy.py --ignore checks/verdicts --numprocesses auto

check-clumsy: $(READY) browser
	$(BIN)/pytest checks/test_clumsy.py --timeout 0 --capture no

# Needs notion-mcp-server 2.5: see the top of the file.
check-notion-server: $(READY)
	$(BIN)/pytest checks/notion_server_2.py

# Installs the package, inspect-swe and verifiers into new environments: see the top of the file.
check-manual: $(READY) browser
	$(BIN)/pytest checks/manual.py --timeout 1800

check-episodes: $(READY) browser
	$(BIN)/pytest checks/episodes.py --timeout 0 --capture no

# verifiers pins other versions than ours, so it gets an environment of its own.
check-verifiers: $(READY)
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && $(PYTHON) -m venv "$$work" \
	&& "$$work/bin/pip" install --quiet . "verifiers==0.4.*" uv \
	&& MCPMARK_TEST_VERIFIERS="$$work" $(BIN)/pytest checks/verifiers_example.py

# Fetches Claude Code and Codex CLI from npm. With MCPMARK_TEST_SANDBOX=docker, it runs in containers.
check-agents: $(READY)
	$(BIN)/pytest checks/agents.py --timeout 1800

# Needs a Docker engine.
check-containers: $(READY)
	MCPMARK_TEST_EVERY_CONTAINER=1 $(BIN)/pytest tests/test_docker.py --timeout 0

# Needs llama.cpp's server and a small model: see the top of the file.
check-real-model: $(READY)
	$(BIN)/pytest checks/real_model.py --capture no --timeout 1800

# Installs the last commit from its git URL into a new environment, and runs it from another folder.
check-install:
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && cd "$$work" && $(PYTHON) -m venv env \
	&& env/bin/pip install --quiet "git+file://$(CURDIR)" \
	&& env/bin/inspect eval mcpmark_inspect/mcpmark --solver mcpmark_inspect/reference --model none --display plain \
	| tee result && grep -Eq '^pass@1 +1\.000' result && grep -Eq '^coverage +1\.000' result

# After a new task, or a change to a world that comes with a higher VERSION.
states: $(READY)
	$(BIN)/python tools/state_checksums.py >tests/states.json

# Needs uv.
lock:
	uv pip compile --quiet --no-header --no-annotate --python-version 3.11 --universal \
		--extra dev pyproject.toml --output-file requirements-dev.txt
	uv pip compile --quiet --no-header --no-annotate --python-version 3.11 --python-platform linux \
		--constraint requirements-dev.txt sandboxes/requirements.in --output-file sandboxes/requirements.txt
	uv pip compile --quiet --no-header --no-annotate --python-version 3.12 --universal $(POSTGRES)/server.in \
		--override $(POSTGRES)/server-overrides.in --output-file $(POSTGRES)/server.txt
