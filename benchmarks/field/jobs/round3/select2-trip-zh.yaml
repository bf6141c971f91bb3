window: 行政服务
steps:
  - fill: {出差人: 周晓燕, 目的地: 厦门, 出发日期: 2027-05-12}
  - {type: 需要预订酒店, into: {text: 备注, within: 出差申请}}
  - {click: 提交申请, expect: 申请已提交}
