window: Office
steps:
  - {click: Suppliers, expect: {contains: delivers on Fridays}}
  - {menu: Search > Replace, expect: {window: Find and Replace}}
  - fill: {Find what: Marlow Print, Replace with: Oakridge}
  - check: Match case
  # The dialog covers the page, which Zim saves by itself within 15 s.
  - {click: Replace All, expect: {file: Office/Suppliers.txt, contains: Oakridge delivers}}
  - {click: Close, expect: {gone: {window: Find and Replace}}}
