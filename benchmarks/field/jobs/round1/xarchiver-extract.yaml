window: xarchiver
steps:
  - {menu: Action > Extract, expect: {window: Extract files}}
  - {type: "{home}/Out", into: Extract to}
  - {check: Ensure a containing directory, to: false}
  - check: Without any path
  - {click: Extract, expect: {file: Out/march.txt}}
