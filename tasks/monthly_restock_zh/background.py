"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

MAIL = [
    ("sales@hengyuan.example", "恒远机电：对账", "{name}的 {n} 张发票已寄出，请查收。"),
    ("sales@hengyuan.example", "恒远机电：新品", "{name}明年会出 {n} 个新型号，现有价格不变。"),
    ("sales@jiahe.example", "嘉禾工业：展会邀请", "十一月的工业展我司在 {n} 号馆，欢迎参观。"),
    ("sales@jiahe.example", "嘉禾工业：包装", "{name}的外箱换了颜色，交期和价格都不变。"),
    ("sales@xunda.example", "迅达五金：问候", "节日期间照常发货，{name}备货充足。"),
    ("sales@xunda.example", "迅达五金：满意度调查", "耽误您 {n} 分钟，请为我们的服务打分。"),
    ("sales@hongtai.example", "宏泰配件：资料", "第 {n} 版产品目录已寄出。"),
    ("caiwu", "发票提醒", "{old} 的发票还没交到财务，已经晚了 {n} 天。"),
    ("shenji", "抽查", "请提供 {old} 的验收单。"),
    ("gongyi", "图纸", "{name}（{id}）的图纸已更新到第 {n} 版，用量不变。"),
]
CHAT = [
    ("laoma", "supply", "{name}挪到 {n} 号货架了。"),
    ("laoma", "supply", "{old} 的送货单谁拿了？", "xiaolin", "在我这里。"),
    ("gaojie", "supply", "{name}的检验记录还差 {n} 份，请补录。", "laoma", "下午补。"),
    ("gaojie", "supply", "华南仓有 {n} 件{name}外观不良，先隔离。"),
    ("gaojie", "supply", "{name}的检具还有 {n} 天到校准期。"),
    ("xiaolin", "supply", "{name}明年的框架协议还有 {n} 条要谈。"),
]
FILLER = Filler(date(2026, 8, 10), days=36, mail=MAIL, mails=30, chat=CHAT, posts=30, language="zh")
