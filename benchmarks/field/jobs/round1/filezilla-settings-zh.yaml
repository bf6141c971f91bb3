window: FileZilla
steps:
  - {menu: 编辑 > 设置, expect: {window: 设置}}
  - {type: "45", into: 超时秒数}
  - select: 传输
  - {type: "4", into: 最大并发传输}
  - check: 下载前预分配空间
  - {click: 确定, expect: {gone: {window: 设置}}}
  - close: FileZilla
