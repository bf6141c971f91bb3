window: handbook.ctd
steps:
  - {menu: Tree > Expand All Nodes, expect: Paper}
  - {click: Paper, expect: Marlow Print}
  - {menu: Tree > Change Node Properties, expect: {window: Node Properties}}
  - fill: {Node Name: Paper and toner, Tags for Searching: stationery}
  - check: Read Only
  - {click: OK, expect: {gone: {window: Node Properties}}}
  - {menu: File > Save, expect: {file: handbook.ctd, contains: Paper and toner}}
