window: 行政系统
steps:
  - {click: 值班人员, expect: 当前班次}
  - {click: {text: 编辑, row: 刘洋}, expect: 修改值班信息}
  - fill: {联系电话: "8466", 班次: 夜班}
  - {click: 确定, expect: 修改成功}
