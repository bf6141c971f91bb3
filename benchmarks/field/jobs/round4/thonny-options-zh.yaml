window: Thonny
steps:
  - {menu: 工具 > 选项, expect: {window: Thonny 选项}}
  - check: 重新打开上一个会话中的所有文件
  - select: 编辑器
  - {check: 显示行号, to: false}
  - select: 主题&字体
  - {select: IDLE Classic, from: 语法主题}
  - {click: 好的, expect: {gone: {window: Thonny 选项}}}
  - close: Thonny
