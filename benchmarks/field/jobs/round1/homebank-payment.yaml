window: HomeBank
steps:
  - {click: Add, expect: {window: Add transaction}}
  - fill:
      Date: 03/04/2027
      Amount: "-18.40"
      Account: Petty cash
      Payee: Northwind
      Category: Stationery
      Memo: Envelopes
  - click: Add
  - {click: Close, expect: {gone: {window: Add transaction}}}
  - {menu: File > Save, expect: {file: office.xhb, contains: Envelopes}}
