me: kefu@example.com
tickets:
  - id: T-094
    subject: 发票抬头要改
    requester: xu@yunfan.example
    company: 云帆科技
    created: 2026-07-09 15:20
    description: 六月的发票抬头还是旧公司名，请重开。集群：华东。
    comments:
      - author: xu@yunfan.example
        time: 2026-07-14 09:10
        body: 另外今天导出费用明细报 E5031，就不另开单了。
  - id: T-096
    subject: 子账号收不到验证码
    requester: he@lvye.example
    company: 绿野园林
    created: 2026-07-10 10:40
    description: 新建的两个子账号收不到短信验证码。集群：华南。
  - id: T-097
    subject: 想增加五个坐席
    requester: ma@tiema.example
    company: 铁马汽配
    created: 2026-07-13 14:05
    description: 下月起想加五个坐席，请报个价。集群：华北。
  - id: T-099
    subject: 订单表导出失败
    requester: lin@zhujiang.example
    company: 珠江灯饰
    created: 2026-07-14 08:40
    status: resolved
    description: 导出订单表提示 E5031，每天下班前都要导一次。集群：华南。
    comments:
      - author: xiaoyu@example.com
        time: 2026-07-14 11:30
        body: 您好，故障已修复，今后可以正常导出了。
      - author: lin@zhujiang.example
        time: 2026-07-14 11:40
        body: 收到，下班前再导。
  - id: T-100
    subject: 【故障单】报表导出报错 E5031
    requester: zhoulan@example.com
    created: 2026-07-14 08:50
    priority: urgent
    team: 研发
    description: 导出服务连接池耗尽，四个集群都受影响，客户的报障还在陆续进来，有的是跟在旧工单后面说的。各集群的状态以本单为准。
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
