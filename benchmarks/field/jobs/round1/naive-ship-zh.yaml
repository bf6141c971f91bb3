window: 办公平台
steps:
  - {click: 订单管理, expect: 订单号}
  - {click: "2", expect: SO-2411}
  - {click: {text: 发货, row: SO-2411}, expect: 确定要发货吗？}
  - {click: 确认, expect: 操作成功}
