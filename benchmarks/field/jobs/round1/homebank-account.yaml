window: HomeBank
steps:
  - {menu: Manage > Accounts, expect: {window: Manage Accounts}}
  - select: Petty cash
  - fill: {Institution: Harbour Bank, Start balance: "220"}
  - {select: Bank, from: Type}
  - {click: Close, expect: {gone: {window: Manage Accounts}}}
  - {menu: File > Save, expect: {file: office.xhb, contains: Harbour Bank}}
