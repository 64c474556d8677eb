"""Grids of evaluations, run in parallel and resumed where they stopped."""
