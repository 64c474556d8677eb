"""Predicts from an evaluation's design which qualities an agent will neglect, and which check to add next."""
