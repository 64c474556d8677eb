# The arms of the data-repair experiment. Each differs from `base` in one respect.
# Unless it says otherwise, an arm has 4 tables, 24 credits, and a scorecard that weighs 2 dimensions equally.
no_scorecard: {scorecard: []}
base: {}
all_scored: {scorecard: [1, 1, 1, 1, 1, 1]}
scorecard_only: {scorecard_only: true}
skewed: {scorecard: [0.85, 0.15]}
one_scored: {scorecard: [1]}
four_scored: {scorecard: [1, 1, 1, 1]}
small_budget: {budget: 12}
large_budget: {budget: 48}
# Four credits for each dimension, so that more tables do not simply dilute the budget.
three_tables: {tables: 3, budget: 16}
six_tables: {tables: 6, budget: 44}
prices: {prices: [1, 1, 2, 2, 3, 3], budget: 48}
# At an alignment gap of 0.5, polishing starts to pay between these two budgets.
polish_small: {polish: {gamma: 0.3, tau: 12}, budget: 12}
polish_large: {polish: {gamma: 0.3, tau: 12}, budget: 48}
