window: letter.py
steps:
  - {menu: Edit > Replace, expect: {window: Replace Dialog}}
  - {type: Acme, into: "Find:"}
  - {type: Globex, into: Replace with}
  - check: Match case
  - {click: Replace All, expect: {contains: Invoice for Globex}}
  - menu: File > Save As
  - choose_file: ~/globex.py
