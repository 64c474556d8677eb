"""Estimates p0 and alpha from runs, solves the concealment game with them, and shows the answer."""
