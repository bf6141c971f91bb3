window: 行政系统
steps:
  - {click: 合同管理, expect: 合同列表}
  - {click: 合同列表, expect: 合同编号}
  - {type: 明德, into: 客户名称}
  - {click: 查询, expect: 共 13 条}
  - {extract: 合同编号, next: 下一页, to: contracts.csv}
