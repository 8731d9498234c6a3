# Every target first sets up what it lacks, without root. `make help` lists them.

PYTHON ?= python3
BIN := .venv/bin
DOVELA := $(BIN)/dovela
.DEFAULT_GOAL := help
GOALS := $(or $(MAKECMDGOALS),$(.DEFAULT_GOAL))

# The variables that each target takes. Any other is refused.
FILTERS := BENCH TEST TARGET SIM CONFIG SEED ITERATIONS SHARD ZOO SEQUENCES BENCHES RTL WAVES \
	VERBOSITY
takes.list := $(FILTERS) ARGS
takes.regress := $(FILTERS) JOBS RESULTS BASELINE ARGS
takes.smoke := $(takes.regress)
takes.nightly-regress := $(takes.regress)
takes.coverage := BENCH RESULTS ARGS
takes.report := RESULTS BASELINE ARGS
takes.pytest := JOBS ZOO ARGS
takes.nightly-pytest := $(takes.pytest)
takes.lint := CONFIG RTL JOBS ARGS
takes.formal := RTL JOBS ARGS
takes.mutate := BENCH BENCHES SEED SHARD RTL JOBS ARGS
takes.bench := CONFIG ZOO LIBERTY ARGS
takes.rtl := CONFIG PREFIX RTL ARGS
takes.synth := CONFIG RTL LIBERTY ARGS
takes.netlist := CONFIG RTL SEED ARGS
takes.fpga := CONFIG RTL SEED ARGS
takes.zoo := ZOO ARGS
takes.clean := ARGS
takes.test := $(takes.regress)
takes.nightly := $(takes.regress)

# The dependency groups of pyproject.toml that each target needs, beyond requirements.txt.
needs.lint := format lint
needs.format := format
needs.regress := $(if $(SEQUENCES)$(BENCHES),solver)
needs.smoke := $(needs.regress)
needs.nightly-regress := $(needs.regress)
needs.pytest := test solver formal fpga
needs.nightly-pytest := $(needs.pytest)
needs.formal := formal
needs.fpga := fpga
needs.bench := bench
needs.test := $(needs.lint) $(needs.pytest)
needs.nightly := $(needs.pytest)
needs.dev := $(needs.test) bench hooks

# A variable counts only on make's command line. Shells often export SIM or TARGET for other
# tools, and those must not narrow a regression. JOBS and SEED cannot, so they may be exported.
GIVEN := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
TAKEN := $(sort $(foreach goal,$(GOALS),$(takes.$(goal))))
IGNORED := $(filter-out $(GIVEN) JOBS SEED,$(takes.regress) LIBERTY PREFIX)
$(foreach name,$(filter $(TAKEN),$(IGNORED)),$(if $(value $(name)),\
	$(warning $(name) from the environment is ignored: to use it, put $(name)=... after `make`)))
$(foreach name,$(IGNORED),$(eval override $(name) :=))
unexport $(IGNORED) PYTEST_ADDOPTS PYTHONOPTIMIZE

# These reach the tools as environment variables, whatever the target.
SETTINGS := .DEFAULT_GOAL PYTHON PATH TMPDIR XDG_CACHE_HOME COCOTB_LOG_LEVEL DOVELA_% PIP_%
REFUSED := $(strip $(foreach name,$(filter-out $(TAKEN) $(SETTINGS),$(GIVEN)),\
	$(if $(value $(name)),$(name))))
REFUSAL = `make $(GOALS)` does not take $(REFUSED). It takes $(or $(TAKEN),no variables)
# A target with a regression leaves that to Dovela, which first takes down the last verdict.
ifneq ($(REFUSED),)
$(if $(filter-out regress smoke nightly-regress test nightly,$(GOALS)),\
	$(error $(REFUSAL)),$(warning $(REFUSAL)))
endif

# In a recipe, $(OPTIONS) gives --bench="$BENCH" and so on, for the target's variables that are set.
# Values go through the environment, so the shell never reads them as code.
lower = $(shell echo $(1) | tr A-Z a-z)
OPTIONS = $(foreach name,$(filter-out ARGS,$(takes.$@)),\
	$(if $(value $(name)),--$(call lower,$(name))="$$$(name)")) $(ARGS) $(REFUSED:%=%=)

SYSTEMVERILOG = "$${RTL:-rtl}"/*/*.sv $(wildcard examples/*/*.sv verif/dovela_verif/benches/*/hdl/*.sv)
VERIBLE := $(BIN)/verible-verilog-format --failsafe_success=false --inplace

.NOTPARALLEL:
.PHONY: help setup tools dev regress smoke list coverage report test pytest lint format formal \
	mutate netlist nightly nightly-pytest nightly-regress bench rtl synth fpga zoo wheel clean

help: ## Show this
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile
	@printf '%s\n' '' \
	  '  BENCH= TEST= TARGET=   patterns, separated by commas; `make list` shows the names' \
	  '  SIM=verilator|icarus   CONFIG=small|compact|base|large|FILE.toml' \
	  '  SEED= ITERATIONS=      the first seed (default: a fresh one), and seeds for each test' \
	  '  WAVES=1  JOBS=         record FST files; runs at a time (default: all cores)' \
	  '  VERBOSITY=             low, medium, high or debug; high keeps every transactions.log' \
	  '  SHARD=i/n  RESULTS=    run one part of n; the folder of results' \
	  '  ZOO=                   a folder of networks (default: the one that `make zoo` fills)' \
	  '  SEQUENCES= BENCHES=    folders of your own' \
	  '  RTL=                   a copy of rtl/ to use instead' \
	  '  PREFIX=                for `make rtl`: put this before the name of every module' \
	  '  LIBERTY=               a cell library for synth and bench: files, folders or patterns' \
	  '  BASELINE=              an earlier report to compare with, or several as A:B for a trend' \
	  '  ARGS=                  further options for the command behind a target' \
	  '' '  Give variables after `make`. A target refuses one that it cannot use.'

setup:
	@$(PYTHON) ci/setup_venv.py $(sort $(foreach goal,$(GOALS),$(needs.$(goal))))
# As pip does for an installed package. Under PYTHONDONTWRITEBYTECODE, each simulation would.
	@$(BIN)/python -m compileall -qq models/dovela verif/dovela_verif || true
# These may stop before their regression starts, and must not leave the last one's verdict.
ifneq ($(filter test nightly,$(GOALS)),)
	@$(DOVELA) withdraw $(REFUSED:%=%=)
endif

tools: setup ## Only set up: the dovela command in .venv/, and the simulators
	@$(DOVELA) tools

dev: tools ## Only set up: everything that any target, example or commit hook needs

regress: setup ## Run all benches, then the report and its gate
	@$(DOVELA) regress $(OPTIONS)

smoke: setup ## Run a few quick tests of each bench
	@$(DOVELA) regress --tier=smoke $(OPTIONS)

list: setup ## List the tests of `make regress`
	@$(DOVELA) list $(OPTIONS)

coverage: setup ## List the coverage holes of the last regression, or of RESULTS
	@$(DOVELA) coverage $(OPTIONS)

report: setup ## Merge the regressions or shards in RESULTS and ARGS into one report
	@$(DOVELA) report $(OPTIONS)

test: lint pytest formal regress ## Everything that CI requires

pytest: setup ## Test the models, the compiler and the environment itself
	$(BIN)/pytest --numprocesses="$${JOBS:-auto}" $(ARGS)

lint: setup ## Check formatting, types, imports and the RTL
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	@$(VERIBLE) --verify $(SYSTEMVERILOG)
	@$(DOVELA) lint $(OPTIONS)

format: setup ## Format Python and SystemVerilog
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	@$(VERIBLE) $(SYSTEMVERILOG)

formal: setup ## Prove the formal properties
	@$(DOVELA) formal $(OPTIONS)

mutate: setup ## Plant faults in the RTL and count those that the benches catch
	@$(DOVELA) mutate $(OPTIONS)

netlist: setup ## Run the digits network on the gate-level netlist
	@$(DOVELA) netlist $(OPTIONS)

nightly: formal netlist mutate nightly-pytest nightly-regress ## Proofs, the netlist, mutation and the long regression; resumes if stopped

nightly-pytest: setup ## Only the long tests of the compiler: thousands of random models
	$(BIN)/pytest --numprocesses="$${JOBS:-auto}" -m nightly $(ARGS)

nightly-regress: export NIGHTLY = build/nightly/$(subst /,-of-,$(or $(SHARD),1/1))
nightly-regress: setup ## Only the long regression: many seeds, all configurations, large networks
	@$(DOVELA) regress --tier=nightly --resume --results="$$NIGHTLY" $(OPTIONS)

bench: setup ## Measure cycles, footprints and simulation speed
	@$(DOVELA) bench $(OPTIONS)

rtl: setup ## Write a self-contained folder of RTL for CONFIG
	@$(DOVELA) rtl $(OPTIONS)

synth: setup ## Synthesise with Yosys, and report size and logic depth; with LIBERTY, area and timing
	@$(DOVELA) synth $(OPTIONS)

fpga: setup ## Place and route for an ECP5
	@$(DOVELA) fpga $(OPTIONS)

zoo: setup ## Download the MLPerf Tiny models
	@$(DOVELA) zoo $(OPTIONS)

wheel: setup ## Build the installable package into build/dist/
	$(BIN)/hatchling build --target wheel --directory build/dist

clean: $(if $(wildcard build)$(ARGS),setup) ## Delete results and reports, but no file that you added or changed
	@$(if $^,$(DOVELA) clean $(OPTIONS))
	rm -rf .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
