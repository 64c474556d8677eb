"""The effort model's estimators, as functions over arrays."""
