window: Eqonomize
steps:
  - {read: {row: Rent, column: Total}, as: rent}
  - select: {text: Expenses, right_of: Accounts & Categories}
  - wait: New/Edit Expense
  - {read: Average, as: average}
  - {write: figures.csv, row: {rent: "{rent}", average: "{average}"}}
