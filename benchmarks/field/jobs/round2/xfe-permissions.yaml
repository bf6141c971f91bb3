window: Xfe
steps:
  - right_click: budget-2027.csv
  - {menu: Properties, expect: {window: Properties}}
  - select: Permissions
  - check: {text: Write, below: {text: Group, left_of: Others}}
  - {check: {text: Read, within: Others}, to: false}
  - {click: Accept, expect: {window: Confirm Change Properties}}
  - {click: OK, expect: {command: [stat, -c, "%a", "{home}/Office/budget-2027.csv"], contains: "660"}}
