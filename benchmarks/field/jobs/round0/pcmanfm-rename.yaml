window: Inbox
steps:
  - right_click: scan.txt
  - {menu: Rename, expect: {window: Rename File}}
  - {type: contract.txt, into: Please enter a new name}
  - {click: OK, expect: {file: Inbox/contract.txt}}
