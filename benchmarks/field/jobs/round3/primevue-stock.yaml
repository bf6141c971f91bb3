window: Purchasing
steps:
  - {click: Stock, expect: P-310}
  - {click: "2", expect: P-319}
  - {click: {text: Edit, row: Toner}, expect: Product details}
  - fill: {Quantity: "240", Shelf: Cellar}
  - {click: Save, expect: Product updated}
