"""The cocotb and pyuvm environment that checks Dovela's RTL against its golden models."""
