version: 1
state_dir: state
notifications: false
evidence: {max_age: 3000w, history: 3000w}
jobs:
  book:
    window: Ledger
    steps:
      - {type: Harbour Freight, into: Payee}
      - click: Book
      - wait: Booked
  print:
    window: Ledger
    steps:
      - {click: Print, expect: Printed, timeout: 1s}
  rows:
    steps:
      - {command: [sh, -c, "echo opened >> done.txt"], expect: {file: done.txt}}
      - for_each: {csv: rows.csv}
        steps:
          - {wait: {file: "{row.name}.ok", min_size: 0}, timeout: 1s}
          - {command: [sh, -c, 'echo "$0" >> done.txt', "{row.name}"], expect: {file: done.txt}}
  tidy:
    steps:
      - {archive: inbox, to: kept, quiet_for: 0}
