"""Unbounded proofs with SymbiYosys. The properties are in verif/formal."""
