window: Fleet desk
steps:
  - {click: Fuel log, expect: Litres}
  - {click: Litres, expect: {text: "7324"}}
  - {extract: Receipt, to: fuel.csv}
