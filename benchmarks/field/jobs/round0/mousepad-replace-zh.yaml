window: Mousepad
steps:
  - {menu: 搜索 > 查找并替换, expect: {window: 查找并替换}}
  - fill: {搜索: 周三, 替换为: 周五}
  - click: {role: button, name: 替换}
  - {click: 关闭, expect: {gone: {window: 查找并替换}}}
  - {menu: 文件 > 保存, expect: {file: 通知.txt, contains: 周五}}
