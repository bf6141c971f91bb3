window: 办公平台
steps:
  - {click: 角色权限, expect: 编辑角色}
  - {type: 财务专员, into: 角色名称}
  - select: 菜单权限
  - {check: 查看客户, to: false}
  - check: 查看报表
  - check: 导出报表
  - {click: 保存, expect: 保存成功}
