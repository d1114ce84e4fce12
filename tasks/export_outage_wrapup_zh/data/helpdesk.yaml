me: kefu@example.com
tickets:
  - id: T-100
    subject: 【故障单】报表导出报错 E5031
    requester: zhoulan@example.com
    created: 2026-07-14 08:50
    priority: urgent
    team: 研发
    description: 导出服务连接池耗尽，四个集群都受影响，客户的报障还在陆续进来。各集群的状态以本单为准。
    comments:
      - author: zhoulan@example.com
        time: 2026-07-14 11:20
        public: false
        body: 补丁已发到华东、华北、华南，导出恢复，我们继续观察。西南还在等发布窗口。
  - id: T-101
    subject: 月报导不出来
    requester: wang@qinghe.example
    company: 青禾食品
    created: 2026-07-14 08:55
    description: 点导出就提示 E5031。集群：华东。
  - id: T-102
    subject: 导出 Excel 失败
    requester: li@beichen.example
    company: 北辰物流
    created: 2026-07-14 09:05
    description: 运单明细导出报 E5031，试了三次。集群：华北。
  - id: T-103
    subject: 报表下载报错
    requester: chen@haiyue.example
    company: 海悦酒店
    created: 2026-07-14 09:20
    description: 入住率报表下载不了，错误码 E5031。集群：华南。
  - id: T-104
    subject: 导出的表格少一列
    requester: zhao@songtao.example
    company: 松涛教育
    created: 2026-07-14 09:30
    description: 上周起导出的课时表没有“校区”一列，导出本身不报错。集群：华东。
  - id: T-105
    subject: 库存表无法导出
    requester: huang@nanfeng.example
    company: 南枫服饰
    created: 2026-07-14 09:45
    description: 一直转圈，最后显示 E5031。集群：华南。
  - id: T-106
    subject: 对账单导出异常
    requester: yang@shuyun.example
    company: 蜀云茶业
    created: 2026-07-14 10:10
    description: 对账单导出提示 E5031，今天要用。集群：西南。
