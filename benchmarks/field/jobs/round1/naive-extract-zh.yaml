window: 办公平台
steps:
  - {click: 订单管理, expect: 订单号}
  - {extract: 订单号, to: orders.csv}
