"""Mutation testing: plant faults in the RTL, and count those that the benches catch."""
