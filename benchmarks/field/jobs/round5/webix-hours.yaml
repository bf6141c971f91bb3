window: Personnel
steps:
  - {click: Timesheet, expect: Mia Lund}
  - {type: "142.5", into: {row: Mia Lund, column: Hours}}
  - check: {row: Mia Lund, column: Approved}
  - check: {row: Leo Marsh, column: Approved}
  - {click: Save hours, expect: Hours saved}
