window: KeePassXC
steps:
  - {type: office-2027, into: 输入密码}
  - {click: 解锁, expect: Payroll}
  - right_click: Payroll
  - {menu: 编辑条目, expect: 预设}
  - fill: {标题: 工资系统, 用户名: wang.fang}
  # Qt's own buttons are in Chinese only where its translations are installed.
  - {click: {regex: '^(OK|确定)'}, expect: {file: logins.kdbx}}
