window: Office library
steps:
  - select: Contract Law
  - {menu: 收藏 > 检出, expect: {window: 贷款对话框}}
  - fill: {借给: 王小明, 注记: 月底前归还}
  - {click: OK, expect: {gone: {window: 贷款对话框}}}
  - {click: 保存, expect: {file: library.tc}}
