window: Xfe
steps:
  - {menu: File > New folder, expect: {window: New Folder}}
  - {type: Closed, into: Create new folder}
  - {click: Accept, expect: {command: [test, -d, "{home}/Office/Closed"]}}
  - right_click: budget-2026.csv
  - {menu: Move to, expect: {window: Move}}
  - {type: "{home}/Office/Closed", into: To}
  - {click: Accept, expect: {command: [test, -f, "{home}/Office/Closed/budget-2026.csv"]}}
