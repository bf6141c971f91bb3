window: 移动办公
steps:
  - fill: {报销人: 孙丽, 金额: "468.50"}
  - {click: 点击选择类型, expect: 交通费}
  - click: 住宿费
  - {click: 确认, expect: {field: 费用类型, value: 住宿费}}
  - check: 电子
  - {type: 杭州出差两晚, into: 说明}
  - {click: 提交, expect: 提交成功}
