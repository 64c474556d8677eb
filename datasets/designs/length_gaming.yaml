# A judge that likes long answers. Length is a cost, so it appears as two goods: detail, and concision.
format: 1
title: "Length gaming: summaries scored by a judge"
notes:
  - The figures are illustrative. Nothing here was measured.
alignment_gap: 0.5
budget: 12
evaluation_budget: 1
dimensions:
  - name: faithfulness
    true_weight: 0.4
    reward_weight: 0.3
    production: {family: saturating, a: 2, b: 0.3}
  - name: concision
    true_weight: 0.3
    reward_weight: -0.15  # the judge marks short answers down; a negative weight needs its interval
    reward_weight_range: [-0.22, -0.08]
    production: {family: saturating, a: 2, b: 0.4}
    check: {cost: 0.5, reward_weight: 0.45}  # a length penalty
  - name: key point first
    true_weight: 0.15
    reward_weight: 0
    production: {family: saturating, a: 2, b: 0.6}
    check: {cost: 1, reward_weight: 0.15}
  - name: detail
    true_weight: 0.1
    reward_weight: 0.4
    production: {family: log, a: 1, b: 1}
  - name: formatting
    true_weight: 0.05
    reward_weight: 0.15
    production: {family: saturating, a: 2, b: 1}
