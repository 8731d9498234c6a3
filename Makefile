# Every target first sets up what it lacks, without root. `make help` lists them.

PYTHON ?= python3
BIN := .venv/bin
DOVELA := $(BIN)/dovela

# $(call options,BENCH SEED) gives --bench="$BENCH" --seed="$SEED", for the variables that are set.
# Values go through the environment, so the shell never reads them as code.
FILTERS := BENCH TEST TARGET SIM CONFIG SEED ITERATIONS SHARD ZOO SEQUENCES BENCHES RTL
export $(foreach name,$(FILTERS) JOBS RESULTS BASELINE,$(if $(value $(name)),$(name)))
lower = $(shell echo $(1) | tr A-Z a-z)
options = $(foreach name,$(1),$(if $(value $(name)),--$(call lower,$(name))="$$$(name)"))
REGRESS = $(DOVELA) regress $(call options,$(FILTERS) JOBS RESULTS BASELINE) \
	$(if $(filter-out 0 no false,$(WAVES)),--waves) $(ARGS)

# Others still reach the tools, as environment variables.
GIVEN := $(foreach name,$(.VARIABLES),$(if $(findstring command line,$(origin $(name))),$(name)))
$(foreach name,$(filter-out $(FILTERS) JOBS RESULTS BASELINE WAVES ARGS PYTHON,$(GIVEN)),\
	$(warning $(name) is not an option of this Makefile; `make help` lists them))

SYSTEMVERILOG = $(wildcard rtl/*/*.sv examples/*/*.sv verif/dovela_verif/benches/*/hdl/*.sv)
VERIBLE := $(BIN)/verible-verilog-format --failsafe_success=false --inplace

.DEFAULT_GOAL := help
.NOTPARALLEL:
.PHONY: help setup tools regress smoke list coverage report test pytest lint format formal mutate \
	nightly nightly-pytest nightly-regress bench rtl synth fpga zoo wheel clean

help: ## Show this
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  make %-16s %s\n", $$1, $$2 }' Makefile
	@printf '%s\n' '' \
	  '  BENCH= TEST= TARGET=   patterns, separated by commas; `make list` shows the names' \
	  '  SIM=verilator|icarus   CONFIG=small|base|large|FILE.toml' \
	  '  SEED= ITERATIONS=      the first seed (default: a fresh one), and seeds for each test' \
	  '  WAVES=1  JOBS=         record FST files; runs at a time (default: all cores)' \
	  '  SHARD=i/n  RESULTS=    run one part of n; the folder for its results' \
	  '  ZOO=                   a folder of networks (default: ../shared/zoo)' \
	  '  SEQUENCES= BENCHES=    folders of your own' \
	  '  BASELINE=              an earlier report.json to compare with' \
	  '  ARGS=                  further options for the command behind a target'

setup:
	@$(PYTHON) ci/setup_venv.py

tools: setup ## Only set up: .venv/ and the simulators
	@$(DOVELA) tools

regress: setup ## Run all benches, then the report and its gate
	@$(REGRESS)

smoke: setup ## Run a few quick tests of each bench
	@$(REGRESS) --tier=smoke

list: setup ## List the tests of `make regress`
	@$(DOVELA) list $(call options,$(FILTERS)) $(ARGS)

coverage: setup ## List the coverage holes of the last regression
	@$(DOVELA) coverage $(call options,BENCH) $(ARGS)

report: setup ## Merge the regressions or shards in ARGS into one report
	@$(DOVELA) report $(call options,BASELINE) $(ARGS)

test: lint pytest formal regress ## Everything that CI requires

pytest: setup ## Test the models, the compiler and the environment itself
	$(BIN)/pytest --numprocesses=$(or $(JOBS),auto) $(ARGS)

lint: setup ## Check formatting, types, imports and the RTL
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	@$(VERIBLE) --verify $(SYSTEMVERILOG)
	$(DOVELA) lint $(call options,CONFIG JOBS)

format: setup ## Format Python and SystemVerilog
	$(BIN)/ruff check --select I --fix
	$(BIN)/ruff format
	@$(VERIBLE) $(SYSTEMVERILOG)

formal: setup ## Prove the formal properties
	@$(DOVELA) formal $(call options,JOBS) $(ARGS)

mutate: setup ## Plant faults in the RTL and count those that the benches catch
	@$(DOVELA) mutate $(call options,SEED JOBS SHARD) $(ARGS)

nightly: formal mutate nightly-pytest nightly-regress ## Proofs, mutation and the long regression; resumes if stopped

nightly-pytest: setup ## Only the long tests of the compiler: thousands of random models
	$(BIN)/pytest --numprocesses=$(or $(JOBS),auto) -m nightly $(ARGS)

nightly-regress: export RESULTS ?= build/nightly/$(subst /,-of-,$(or $(SHARD),1/1))
nightly-regress: setup ## Only the long regression: many seeds, all configurations, large networks
	@$(REGRESS) --tier=nightly --resume

bench: setup ## Measure cycles, footprints and simulation speed
	@$(DOVELA) bench $(call options,CONFIG ZOO) $(ARGS)

rtl: setup ## Write a self-contained folder of RTL for CONFIG
	@$(DOVELA) rtl $(call options,CONFIG) $(ARGS)

synth: setup ## Synthesise with Yosys, and report area and logic depth
	@$(DOVELA) synth $(call options,CONFIG) $(ARGS)

fpga: setup ## Place and route for an ECP5
	@$(DOVELA) fpga $(call options,CONFIG) $(ARGS)

zoo: setup ## Download the MLPerf Tiny models
	@$(DOVELA) zoo $(call options,ZOO) $(ARGS)

wheel: setup ## Build the installable package into build/dist/
	$(BIN)/hatchling build --target wheel --directory build/dist

clean: ## Delete results and reports; .venv/ and the user's cache stay
	rm -rf build .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache
