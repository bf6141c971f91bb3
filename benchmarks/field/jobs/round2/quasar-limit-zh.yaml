window: 采购管理
steps:
  - {click: {row: 金桥纸业, column: 信用额度}, expect: 修改额度}
  - {type: "4800", into: 修改额度}
  - {click: 设置, expect: 保存成功}
