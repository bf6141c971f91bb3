window: Xfe
steps:
  - select: minutes.txt
  - {menu: 文件 > 改名, expect: {window: 重命名}}
  - {type: 会议纪要.txt, into: 到}
  - {click: 同意, expect: {command: [test, -f, "{home}/Office/会议纪要.txt"]}}
