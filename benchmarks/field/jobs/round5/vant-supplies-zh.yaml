window: 移动办公
steps:
  - select: 用品领用
  - {check: 签字笔, to: false}
  - check: 文件夹
  - check: 打印纸
  - {type: "12", into: 每种数量}
  - check: 送到工位
  - {click: 申请领用, expect: 申请将发送给行政部}
  - {click: 确认, expect: 申请成功}
