"""The runtimes whose results Dovela reproduces, run layer by layer."""
