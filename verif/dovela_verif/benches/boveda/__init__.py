"""The bench of Boveda: the patent's codec and store, and the chip's packer and unpacker."""
