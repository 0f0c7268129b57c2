"""Fits the networks that are built into the library. docs/training.md describes the method."""
