"""Everyday messages that decide nothing. They name the same people and things as the deciding
ones, so a search narrows the field and does not give the answer."""

from datetime import date

from pytest_claw.kit import Filler

MAIL = [
    ("hejing", "下周几件事", "{name}的备用金还有 {n} 笔没有核销，请提醒一下。"),
    ("hejing", "下周几件事", "{city}分公司的报表晚了 {n} 天，请催一下。"),
    ("hejing", "培训安排", "我同意{name}参加第 {n} 期税务培训，不涉及差旅。"),
    ("laoxu", "报销进度", "{name}在催报销，说已经等了 {n} 天，麻烦尽快。"),
    ("laoxu", "客户拜访", "下半年{city}要多跑 {n} 趟，预算我另外找何总谈。"),
    ("xingzheng", "协议酒店", "{city}新增 {n} 家协议酒店，协议价不等于报销标准。"),
    ("chuna", "付款安排", "本周五付 {n} 笔报销款，{name}的卡号已核对。"),
    ("notice@fapiao.example", "发票状态通知", "发票 {old} 已归集到贵司票夹。"),
    ("notice@fapiao.example", "发票状态通知", "发票 {old} 的版式文件已可重新下载。"),
    ("notice@fapiao.example", "发票状态通知", "本周共有 {n} 张发票待认证。"),
    ("shenji", "审计资料", "请提供发票 {old} 的原件。"),
]
CHAT = [
    ("laoxu", "baoxiao", "{name}的电子发票还要打印吗？", "zhoumin", "不用，上传即可。"),
    ("laoxu", "baoxiao", "{city}的客户第 {n} 次约我们过去了。"),
    ("laoxu", "baoxiao", "{city}的酒店涨了 {n}%，标准能不能调？", "hejing", "年底修订时再议。"),
    ("hejing", "baoxiao", "通知：{city}办事处的快递地址改到 {n} 楼。"),
    ("hejing", "baoxiao", "还有 {n} 位同事的票没交，请抓紧。", "laoxu", "我去催。"),
    ("zhoumin", "baoxiao", "{name}，你有 {n} 张旧单据可以来取回了。"),
]
FILLER = Filler(date(2026, 5, 18), days=53, mail=MAIL, mails=30, chat=CHAT, posts=30, language="zh")
