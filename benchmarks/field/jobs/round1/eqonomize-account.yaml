window: Eqonomize
steps:
  - {menu: Accounts > New Account, expect: {window: New Account}}
  - fill: {Name: Reserve, Opening balance: "1200"}
  - {click: OK, expect: {gone: {window: New Account}}}
  - {click: Save, expect: {file: shop.eqz, contains: Reserve}}
