window: 采购管理
steps:
  - {click: 通知范围, expect: 华南分公司}
  - fill: {通知标题: 盘点安排, 发送方式: 电子邮件}
  - {click: 华南分公司, expect: 仓储部}
  - check: 仓储部
  - check: 客服部
  - {click: 发布, approved: true, expect: 发布确认}
  - {click: 确定, expect: 发布成功}
