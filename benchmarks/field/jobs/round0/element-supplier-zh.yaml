window: 采购系统
steps:
  - fill: {公司名称: 南方纸业, 所在城市: 广州, 签约日期: 2027-03-08, 账期天数: "45"}
  - check: 办公用品
  - {click: 保存, expect: 保存成功}
