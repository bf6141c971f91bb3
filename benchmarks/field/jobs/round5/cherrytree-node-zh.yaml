window: handbook.ctd
steps:
  - {click: Suppliers, expect: Ask for three quotes}
  - {menu: 树型 > 添加子节点, expect: {window: 新的子节点属性}}
  - fill: {节点名称: 快递公司, 搜索标签: 物流}
  - check: 粗体
  - check: 纯文本
  - {click: 确定, expect: {gone: {window: 新的子节点属性}}}
  - {menu: 文件 > 保存, expect: {file: handbook.ctd, contains: 快递公司}}
