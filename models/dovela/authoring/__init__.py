"""Writing TFLite models without TensorFlow: the digits network and random ones for tests."""
