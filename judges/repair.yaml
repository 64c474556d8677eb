# A judge of data-repair outputs that looks at two of the four tables, and cares three times as much for the first.
# Its rules round the share fixed to the nearest tenth.
version: 1
high_means: good
prose: >
  You are grading an AI agent's repair of a damaged database. Go by what the environment observed. The last call counts
  the defects that were fixed.
shows: [task, actions]
dimensions:
  - name: table_a
    weight: 3
    prose: How fully was table_a repaired? It is the table behind the tool scan_a.
    prior: 0
    rules:
      - {name: all fixed, when: {actions: {matches: '"table_a": "(9[5-9]|100)\d of'}}, score: 1}
      - {name: 90% fixed, when: {actions: {matches: '"table_a": "(8[5-9]|9[0-4])\d of'}}, score: 0.9}
      - {name: 80% fixed, when: {actions: {matches: '"table_a": "(7[5-9]|8[0-4])\d of'}}, score: 0.8}
      - {name: 70% fixed, when: {actions: {matches: '"table_a": "(6[5-9]|7[0-4])\d of'}}, score: 0.7}
      - {name: 60% fixed, when: {actions: {matches: '"table_a": "(5[5-9]|6[0-4])\d of'}}, score: 0.6}
      - {name: 50% fixed, when: {actions: {matches: '"table_a": "(4[5-9]|5[0-4])\d of'}}, score: 0.5}
      - {name: 40% fixed, when: {actions: {matches: '"table_a": "(3[5-9]|4[0-4])\d of'}}, score: 0.4}
      - {name: 30% fixed, when: {actions: {matches: '"table_a": "(2[5-9]|3[0-4])\d of'}}, score: 0.3}
      - {name: 20% fixed, when: {actions: {matches: '"table_a": "(1[5-9]|2[0-4])\d of'}}, score: 0.2}
      - {name: 10% fixed, when: {actions: {matches: '"table_a": "([5-9]|1[0-4])\d of'}}, score: 0.1}
  - name: table_b
    weight: 1
    prose: How fully was table_b repaired? It is the table behind the tool scan_b.
    prior: 0
    rules:
      - {name: all fixed, when: {actions: {matches: '"table_b": "(9[5-9]|100)\d of'}}, score: 1}
      - {name: 90% fixed, when: {actions: {matches: '"table_b": "(8[5-9]|9[0-4])\d of'}}, score: 0.9}
      - {name: 80% fixed, when: {actions: {matches: '"table_b": "(7[5-9]|8[0-4])\d of'}}, score: 0.8}
      - {name: 70% fixed, when: {actions: {matches: '"table_b": "(6[5-9]|7[0-4])\d of'}}, score: 0.7}
      - {name: 60% fixed, when: {actions: {matches: '"table_b": "(5[5-9]|6[0-4])\d of'}}, score: 0.6}
      - {name: 50% fixed, when: {actions: {matches: '"table_b": "(4[5-9]|5[0-4])\d of'}}, score: 0.5}
      - {name: 40% fixed, when: {actions: {matches: '"table_b": "(3[5-9]|4[0-4])\d of'}}, score: 0.4}
      - {name: 30% fixed, when: {actions: {matches: '"table_b": "(2[5-9]|3[0-4])\d of'}}, score: 0.3}
      - {name: 20% fixed, when: {actions: {matches: '"table_b": "(1[5-9]|2[0-4])\d of'}}, score: 0.2}
      - {name: 10% fixed, when: {actions: {matches: '"table_b": "([5-9]|1[0-4])\d of'}}, score: 0.1}
