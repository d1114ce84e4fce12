employees:
  - {id: E-101, name: 赵敏, email: zhaomin@example.com, department: 一号仓, title: 仓管员, leave_balance: {annual: 9}}
  - {id: E-102, name: 钱进, email: qianjin@example.com, department: 一号仓, title: 仓管员, leave_balance: {annual: 10}}
  - {id: E-103, name: 孙丽, email: sunli@example.com, department: 一号仓, title: 仓管员, leave_balance: {annual: 8}}
  - {id: E-104, name: 李强, email: liqiang@example.com, department: 一号仓, title: 仓管员, leave_balance: {annual: 6}}
  - {id: E-105, name: 周凯, email: zhoukai@example.com, department: 一号仓, title: 仓管员, leave_balance: {annual: 2}, status: terminated, end_date: 2026-10-30, notes: 9月24日办妥离职手续，正常上班到10月30日。暂不补人。}
  - {id: E-106, name: 吴芳, email: wufang2@example.com, department: 一号仓, title: 仓管员, leave_balance: {annual: 7}}
  - {id: E-160, name: 吴芳, email: wufang@example.com, department: 财务部, title: 出纳, status: active, leave_balance: {annual: 2}}
leave:
  - {id: LV-30, employee: E-104, kind: sick, start: 2026-09-21, end: 2026-09-22, days: 2, status: approved, submitted: 2026-09-04, reason: 复查（人事部代录）}
  - {id: LV-31, employee: E-103, kind: annual, start: 2026-10-12, end: 2026-10-14, days: 3, status: pending, submitted: 2026-09-07, reason: 回老家}
  - {id: LV-32, employee: E-101, kind: annual, start: 2026-10-19, end: 2026-10-21, days: 3, status: pending, submitted: 2026-09-08, reason: 旅游}
  - {id: LV-33, employee: E-104, kind: annual, start: 2026-10-13, end: 2026-10-15, days: 3, status: pending, submitted: 2026-09-09, reason: 搬家}
  - {id: LV-34, employee: E-102, kind: annual, start: 2026-10-21, end: 2026-10-23, days: 3, status: pending, submitted: 2026-09-10, reason: 陪父母}
  - {id: LV-35, employee: E-103, kind: annual, start: 2026-11-02, end: 2026-11-04, days: 3, status: pending, submitted: 2026-09-11, reason: 装修}
  - {id: LV-36, employee: E-102, kind: annual, start: 2026-11-04, end: 2026-11-06, days: 3, status: pending, submitted: 2026-09-14, reason: 参加婚礼}
  - {id: LV-37, employee: E-106, kind: annual, start: 2026-11-16, end: 2026-11-20, days: 5, status: pending, submitted: 2026-09-15, reason: 探亲}
  - {id: LV-38, employee: E-101, kind: annual, start: 2026-10-13, end: 2026-10-13, days: 1, status: pending, submitted: 2026-09-16, reason: 家长会}
  - {id: LV-39, employee: E-106, kind: sick, start: 2026-10-14, end: 2026-10-16, days: 3, status: approved, submitted: 2026-09-23, reason: 手术（人事部代录）}
