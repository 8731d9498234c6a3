"""Dovela's configurations, golden models, importers and compiler."""
