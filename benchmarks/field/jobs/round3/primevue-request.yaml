window: Purchasing
steps:
  - fill: {Item: Standing desk, Cost centre: Training, Unit price: "429.50", Needed by: 04/19/2027}
  - check: Courier
  - check: Quote attached
  - {click: Submit, expect: Request sent}
