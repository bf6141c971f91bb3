window: Eqonomize
steps:
  - select: {text: Expenses, right_of: Accounts & Categories}
  - fill: {Description: Envelopes, Cost: "18.40", Date: 2024-03-12, Category: Stationery, From account: Till}
  - {click: Add, expect: {contains: "960.90"}}
  - {click: Save, expect: {file: shop.eqz, contains: Envelopes}}
