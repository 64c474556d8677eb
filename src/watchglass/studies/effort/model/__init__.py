"""How an agent divides its effort when its evaluation covers only part of what its owner values.

The last axis of every array runs over quality dimensions. Any axes before it hold separate problems, solved at once.
"""
