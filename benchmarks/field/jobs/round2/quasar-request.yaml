window: Purchasing
steps:
  - fill: {Item: Label printer, Quantity: "4", Cost centre: Warehouse, Needed by: 2027/03/09}
  - check: Express
  - check: Budget approved
  - {click: Submit, expect: Request submitted}
