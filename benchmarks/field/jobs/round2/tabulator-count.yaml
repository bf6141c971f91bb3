window: Stock list
steps:
  - {type: "75", into: {row: ST-3104, column: On hand}}
  - {type: "Stapler, heavy duty", into: {row: ST-3109, column: Article}}
  - {click: Save changes, expect: Stock saved}
