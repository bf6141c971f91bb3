window: Shared
steps:
  - {menu: 文件 > 创建文件夹, expect: {contains: 未命名文件夹}}
  - type: 会议
  - {press: enter, expect: {command: [test, -d, "{home}/Shared/会议"]}}
  - click: minutes.txt
  - {menu: 编辑 > 剪切, expect: {contains: 将被移动}}
  - {double_click: 会议, expect: {window: 会议}}
  - {menu: 编辑 > 粘贴, expect: {command: [test, -f, "{home}/Shared/会议/minutes.txt"]}}
