"""The narrow/wide neural network unit (US 2017/0103302) and the activation unit."""
