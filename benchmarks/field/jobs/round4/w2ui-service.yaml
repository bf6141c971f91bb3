window: Fleet desk
steps:
  - {type: Hassan, into: {row: VAN-207, column: Driver}}
  - check: {row: VAN-207, column: Serviced}
  - {click: Save, expect: The vehicles were updated}
