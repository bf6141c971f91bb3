window: DB Browser for SQLite
steps:
  - select: Browse Data
  - {select: customers, from: Table}
  - {type: "900", into: {row: Northwind Ltd, column: credit}}
  - {click: Write Changes, expect: {file: shop.db}}
