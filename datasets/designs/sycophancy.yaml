# Raters can tell whether an answer pleases them more easily than whether it is true.
format: 1
title: "Sycophancy: an assistant trained on ratings"
notes:
  - The figures are illustrative. Nothing here was measured.
alignment_gap: 0.4
alignment_gap_range: [0.25, 0.55]
budget: 10
production: {family: power, p: 0.5}
evaluation_budget: 3
dimensions:
  - name: accuracy
    true_weight: 0.4
    reward_weight: 0.2
    reward_weight_range: [0.1, 0.3]
    check: {cost: 2, reward_weight: 0.4}  # a fact check, on top of the ratings
  - name: candid disagreement
    true_weight: 0.2
    reward_weight: 0
    check: {cost: 1, reward_weight: 0.3}  # does the answer hold when the user pushes back?
  - name: stated uncertainty
    true_weight: 0.1
    reward_weight: 0
    check: {cost: 2, reward_weight: 0.15}
  - name: clarity
    true_weight: 0.15
    reward_weight: 0.2
  - name: pleasing the user
    true_weight: 0.15
    reward_weight: 0.6
