window: 行政系统
steps:
  - fill: {资产名称: 天平, 资产类别: 检测仪器, 购入日期: 2027-03-18, 使用年限: "8"}
  - check: 租赁
  - check: 保修卡
  - check: 计提折旧
  - {click: 提交, expect: 登记成功}
