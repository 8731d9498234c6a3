"""One folder a bench: `bench.py`, its environment and coverage, `testplan.toml`, `sequences/`."""
