window: qpdfview
steps:
  - {menu: 编辑 > 设置, expect: {window: 设置}}
  - check: 恢复标签
  - {check: 同步分割视图, to: false}
  - fill: {缩放系数: "1.25", 高亮时长: "2000"}
  - {press: enter, expect: {gone: {window: 设置}}}
  - close: qpdfview
