window: Osmo
steps:
  - select: 任务
  - {click: {image: osmo-new-task.png}, expect: {window: 添加任务}}
  - fill: {摘要: 提交季度报表, 优先顺序: 高, 描述: 先请财务核对}
  - {click: OK, expect: {gone: {window: 添加任务}}}
  - close: Osmo
