"""The models that users construct and fit."""
