window: Planner
steps:
  - {menu: 项目 > 编辑项目属性, expect: {window: 项目属性}}
  - fill: {经理: 王小明, 组织: 远航贸易}
  - {click: 关闭, expect: {gone: {window: 项目属性}}}
  - {press: ctrl+s, expect: {file: move.planner}}
