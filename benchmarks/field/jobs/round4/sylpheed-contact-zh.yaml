window: 地址簿
steps:
  - {menu: 工具 > 地址簿, window: Office - Sylpheed, expect: {window: 地址簿}}
  - select: 公用地址
  - {click: 添加, expect: 显示姓名}
  - fill: {显示姓名: 周敏, 昵称: zm}
  - {click: {text: 电子邮件地址, right_of: 基本信息}, expect: 上移}
  - {type: zhou.min@client.example, into: {text: 电子邮件地址, left_of: 修改}}
  - click: {text: 添加, below: 修改}
  - {click: 确定, expect: {gone: 基本信息}}
  - {click: 关闭, expect: {gone: {window: 地址簿}}}
