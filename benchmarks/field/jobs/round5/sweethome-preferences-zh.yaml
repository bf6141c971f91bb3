window: office.sh3d
steps:
  # On a busy machine, this dialog takes most of a minute to open.
  - {menu: 文件 > 参数设置, expect: {window: 参数设置}, timeout: 3m}
  - {select: 毫米, from: 单位}
  - {check: {text: 可见, right_of: 网格线}, to: false}
  - check: 地面的颜色或纹理
  - {type: "2800", into: 新建墙体高度}
  - {click: 确定, expect: {file: .eteks/sweethome3d/preferences.xml, contains: MILLIMETER}}
