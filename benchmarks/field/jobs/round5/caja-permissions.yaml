window: Shared
steps:
  - right_click: payroll.csv
  - {menu: Properties, expect: {window: payroll.csv Properties}}
  - select: Permissions
  - {select: Read and write, from: {text: Access, below: Group}}
  - {select: None, from: {text: Access, below: Others}}
  - {click: Close, expect: {gone: {window: payroll.csv Properties}}}
