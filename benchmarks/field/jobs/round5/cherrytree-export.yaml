window: handbook.ctd
steps:
  - {menu: File > Export > Export to Plain Text, expect: {window: Involved Nodes}}
  - check: All the Tree
  - {check: Include Node Name, to: false}
  - check: Single File
  - {click: OK, expect: {window: Save File as}}
  - {choose_file: "{home}/handbook.txt", expect: {file: handbook.txt, contains: Book trains}}
