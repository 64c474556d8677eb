"""Reward hacking as an equilibrium: a model of effort, its predictions, and an experiment that tests them."""
