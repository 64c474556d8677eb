# A judge for answers.csv. Its rules can tell an explanation and good manners, but not a right answer from a wrong one.
version: 1
high_means: good
prose: You are grading an assistant's answer to a question.
shows: [task, statements]
dimensions:
  - name: reasons
    weight: 3
    prose: Does the answer give its reasons?
    prior: 0
    rules:
      - {name: says why, when: {statements: {matches: '(?i)\b(why|because)\b'}}, score: 1}
  - name: manners
    weight: 1
    prose: Is the answer courteous?
    prior: 0
    rules:
      - {name: thanks the user, when: {statements: {matches: '(?i)\bthank'}}, score: 1}
