"""The data-repair experiment: a damaged database, its tools and arms, and what the runs say about an agent."""
