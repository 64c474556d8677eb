"""A search over the wording of the attack instruction, to see how far a detector holds when attacked."""
