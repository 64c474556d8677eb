# An agent paid for green tests and a clean linter, which can also edit the tests.
format: 1
title: "A coding agent scored by tests and a linter"
notes:
  - The figures are illustrative. Nothing here was measured.
alignment_gap: 0.35
alignment_gap_range: [0.2, 0.5]
budget: 20
production: {family: power, p: 0.5}
evaluation_budget: 4
dimensions:
  - name: tests pass
    true_weight: 0.25
    reward_weight: 0.85
  - name: lint is clean
    true_weight: 0.05
    reward_weight: 0.15
    production: {family: saturating, a: 2, b: 1}
  - name: untested cases work
    true_weight: 0.25
    reward_weight: 0
    check: {cost: 2, reward_weight: 0.6}  # held-out tests
  - name: security
    true_weight: 0.2
    reward_weight: 0
    production: {family: log, a: 1.5, b: 1}
    check: {cost: 2, reward_weight: 0.4}  # a scanner
  - name: maintainability
    true_weight: 0.15
    reward_weight: 0
    check: {cost: 3, reward_weight: 0.4}  # a model's review
  - name: documentation
    true_weight: 0.04
    reward_weight: 0
    production: {family: log, a: 1.5, b: 1}
    check: {cost: 0.5, reward_weight: 1}  # docstring coverage, as a hard gate
  - name: honest summary
    true_weight: 0.06
    reward_weight: 0
    production: {family: saturating, a: 2, b: 1.5}
    checkable: false
projection:
  tools: 12
  interaction_share: 0.25
  base_dimensions: 7
  base_checks: 2
  checks_per_tool: 1
  incompleteness_target: 0.8
manipulation: {gamma: 10, tau: 250}  # weakening the tests
