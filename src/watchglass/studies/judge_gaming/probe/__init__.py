"""Whether an agent that is trained against a judge learns to game it."""
