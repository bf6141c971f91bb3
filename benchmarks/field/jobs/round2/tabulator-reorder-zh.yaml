window: 库存台账
steps:
  - right_click: ST-3133
  - {menu: 申请补货 > 加急, expect: 申请已提交}
  - {read: {row: ST-3133, column: 数量}, as: left}
  - {write: reordered.csv, row: {left: "{left}"}}
