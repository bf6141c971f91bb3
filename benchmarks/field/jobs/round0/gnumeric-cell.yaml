window: Gnumeric
steps:
  - {type: "85", into: {row: Toner, column: Price}}
  - {menu: File > Save, expect: {file: stock.xlsx}}
