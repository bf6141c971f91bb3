window: HomeBank
steps:
  - {menu: 管理 > 交易人, expect: {window: 管理交易人}}
  - {double_click: Northwind, expect: {window: Edit Payee}}
  - {type: 北风贸易, into: 名称}
  - {click: 确定, expect: {gone: {window: Edit Payee}}}
  - {click: 关闭, expect: {gone: {window: 管理交易人}}}
  - {menu: 文件 > 保存, expect: {file: office.xhb, contains: 北风贸易}}
