window: letter.abw
steps:
  - {menu: 文件 > 属性, expect: {window: 文档属性}}
  - fill: {标题: 发货通知, 出版者: 北辰科技}
  - select: 摘要
  - {type: 订单, into: 关键词}
  - {click: 确定, expect: {gone: {window: 文档属性}}}
  - {press: ctrl+s, expect: {file: letter.abw, contains: 北辰科技}}
