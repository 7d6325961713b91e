PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: demo test lint docs bench fuzz lean against-lean lint-extension vsix test-editors screenshots

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[lemmas,suggest]'
	@touch $@

.PRECIOUS: $(INSTALLED)-%
$(INSTALLED)-%: $(INSTALLED)
	$(BIN)/pip install --quiet --editable '.[$*,lemmas,metrics,suggest]'
	@touch $@

DEMO := .tools/demo
demo: $(INSTALLED)
	@rm -rf $(DEMO) && mkdir -p $(DEMO) && cp fixtures/demo/Contest.lean $(DEMO)
	@$(call step,Import ten theorems)
	$(BIN)/atlas-lsp import $(DEMO)/Contest.lean --into $(DEMO)/atlas
	@$(call step,Each selects an opening strategy)
	$(BIN)/atlas-lsp score $(DEMO)/atlas
	@$(call step,Any score can be recomputed by hand)
	$(BIN)/atlas-lsp score $(DEMO)/atlas --case odd_sum
	@$(call step,Record the selections and check it all)
	$(BIN)/atlas-lsp declare $(DEMO)/atlas
	$(BIN)/atlas-lsp --check $(DEMO)/atlas --strict
	@$(call step,Now change a theorem in the Lean file: the check fails)
	sed 's/30 ∣ n ^ 5 - n/n ^ 5 % 10 = n % 10/' fixtures/demo/Contest.lean > $(DEMO)/Contest.lean
	$(BIN)/atlas-lsp --check $(DEMO)/atlas; test $$? -eq 1
	@$(call step,One command brings the atlas up to its source)
	$(BIN)/atlas-lsp --check $(DEMO)/atlas --fix --unsafe-fixes

step = printf '\n== %s ==\n' '$(1)'

# Where PYTHONDONTWRITEBYTECODE is set, each process that a test starts would compile the package.
test: $(INSTALLED)-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --quiet --numprocesses auto

lint: $(INSTALLED)-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(INSTALLED)
	$(BIN)/atlas-lsp rule --format markdown > docs/rules.md

.tools/peer:
	npm install --prefix $@ --no-audit --no-fund vscode-langservers-extracted@4.10.0

# The release whose import ours must take half the time and memory of.
.tools/0.2.0/installed: | $(INSTALLED)
	$(BIN)/python -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet "git+file://$(CURDIR)@e68cf1a466b5b73d25cf1acbf2b972078ae82b4d"
	@touch $@

# PARTS narrows the run to some of those in benchmarks/__main__.py.
# AGAINST is a git revision to compare with. It is installed afresh, since a branch can move.
# An editable install has no byte code until it is compiled, and any other install has.
bench: $(INSTALLED)-bench .tools/peer .tools/0.2.0/installed
ifdef AGAINST
	$(BIN)/python -m venv --clear .tools/against
	git archive --output .tools/against/source.tar --prefix source/ '$(AGAINST)'
	.tools/against/bin/pip install --quiet '.tools/against/source.tar[lemmas]'
endif
	$(BIN)/python -m compileall -q atlas_lsp
	AGAINST='$(AGAINST)' $(BIN)/python -m benchmarks $(PARTS)

SECONDS ?= 600
fuzz: $(INSTALLED)-fuzz
	mkdir -p .tools/corpus .tools/lean-corpus
	$(BIN)/python tests/text/fuzz.py -max_total_time=$(SECONDS) -max_len=1024 -artifact_prefix=.tools/ .tools/corpus fixtures/broken
	$(BIN)/python tests/lean/fuzz.py -max_total_time=$(SECONDS) -max_len=512 -artifact_prefix=.tools/ .tools/lean-corpus fixtures/lean

# Lean itself, which only the tests use. Needs micromamba.
lean: .tools/lean
.tools/lean:
	micromamba create --yes --quiet --prefix $(CURDIR)/$@ --channel conda-forge lean4=4.33

against-lean: $(INSTALLED) .tools/lean
	$(BIN)/python tests/lean/against_lean.py

EXTENSION := vscode-extension
export EDITORS ?= $(CURDIR)/.tools/editors

$(EXTENSION)/node_modules: $(EXTENSION)/package-lock.json
	npm ci --prefix $(EXTENSION) --no-audit --no-fund
	@touch $@

lint-extension: $(EXTENSION)/node_modules
	npm run --prefix $(EXTENSION) lint

vsix: $(INSTALLED) $(EXTENSION)/node_modules
	rm -rf $(EXTENSION)/dist && mkdir -p dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir $(EXTENSION)/dist .
	npm run --prefix $(EXTENSION) package

$(EDITORS):
	micromamba create --yes --quiet --prefix $@ --channel conda-forge code-server=4.114 nvim=0.12

# Needs Node.js 20, micromamba, and Chromium on PATH or in CHROMIUM.
test-editors: $(INSTALLED)-dev vsix $(EDITORS)
	npm test --prefix $(EXTENSION)

screenshots: test-editors
	cp $(patsubst %,.tools/screenshots/%.png,lean hover board-light report) docs/images
