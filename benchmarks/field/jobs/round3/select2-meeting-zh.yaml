window: 行政服务
steps:
  - {type: 季度预算评审, into: 会议主题}
  - {select: [李强, 陈静], from: 参会人员}
  - {select: 三楼大会议室, from: 会议室}
  # This field takes no typing, so the day is picked from its calendar.
  - {click: "2027-03-01", expect: 周一}
  - {click: "18", expect: {field: 会议日期, value: "2027-03-18"}}
  - {click: 预订, expect: 预订成功}
