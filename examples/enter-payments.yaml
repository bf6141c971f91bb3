# Enters each row of payments.xlsx into a form, and notes what became of it in results.xlsx.
#   truehand run enter-payments --dry-run --config examples/enter-payments.yaml
# After a bad row or a crash, mend the sheet and add `--resume last`. No row is entered twice.
version: 1

jobs:
  enter-payments:
    window: Ledger
    steps:
      - for_each: {table: payments.xlsx, sheet: March}
        on_row_failure: continue
        results: results.xlsx
        steps:
          - let: {gross: "round(number(row.net) * (1 + number(row.vat)), 2)"}
          - fill: {Payee: "{row.payee}", Amount: "{gross}"}
          - click: Book
            expect: Booked
            fail_if: {contains: error}
