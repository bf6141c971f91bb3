window: Receivables
steps:
  - {type: "198.40", into: {row: INV-2043, column: Amount}}
  - {type: Oakridge Timber, into: {row: INV-2046, column: Customer}}
  - {click: Save changes, expect: Changes saved}
