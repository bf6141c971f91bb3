window: Purchasing
steps:
  - select: Folder access
  - {check: Budgets, to: false}
  - check: Invoices
  - check: Holidays
  - check: Notify the owner
  - {click: Apply, expect: Access updated}
