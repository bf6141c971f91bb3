window: Office
steps:
  - {menu: 编辑 > 首选项, expect: {window: 首选项}}
  - check: 不可编辑的文档仍然显示光标
  - select: 编辑
  - {check: 自动将路径转换为链接, to: false}
  - check: 勾选复选框时也勾选任意子项
  - {select: Markdown (pandoc), from: 复制到剪贴板文本的默认格式}
  - {click: 确认, expect: {file: .config/zim/preferences.conf, contains: copy_format=Markdown}}
