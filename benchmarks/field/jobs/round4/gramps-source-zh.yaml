window: Parish
steps:
  - {menu: 添加 > 来源, expect: {window: 新来源}}
  - fill: {标题: 县志, 作者: 王明, 出版信息: "1987", 缩写: XZ}
  - {click: 确认, expect: {gone: {window: 新来源}}}
  - {click: 来源, expect: S0000}
