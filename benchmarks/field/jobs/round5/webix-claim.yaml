window: Personnel
steps:
  - {click: Expenses, expect: C-701}
  - {click: "2", expect: C-710}
  - {read: {row: C-710, column: Claimant}, as: claimant}
  - {read: {row: C-710, column: Amount}, as: amount}
  - {write: claims.csv, row: {claimant: "{claimant}", amount: "{amount}"}}
