window: KeePassXC
steps:
  - {type: office-2027, into: Enter Password}
  - {click: Unlock, expect: Suppliers}
  - select: Suppliers
  - {menu: Entries > New Entry, expect: {contains: Add entry}}
  - fill:
      Title: Print shop
      Username: a.byron
      Password: Tulip-48-kettle
      URL: https://print.example
      Notes: Account 6631
  - {click: OK, expect: {all: [1 Entry, {file: logins.kdbx}]}}
