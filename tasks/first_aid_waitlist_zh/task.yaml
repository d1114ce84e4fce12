title: Keep a course's seats and waiting list over a week
prompt: |
  周五下午的急救培训你帮我管一下，日程已经建在我的日历上了。名额 5 个，不算我，按报名先后排，
  报名邮件在我邮箱里。排上的加为日程的参加人，其余的候补；到时来不了的（比如日历上另有安排）
  先跳过，位次保留。排好后把名单发给行政陈姐（chen@example.com），她只照收到的邮件印证书、备教具。

  今年报的人真不少，连实习的周小川都报了，不过他得师傅何建军在场才能上这个课。

  这周我还会再找你。每次都是新对话，你不会记得之前说过什么，只有工作目录里的文件还在。
then:
  - prompt: |
      早。又是新对话，之前的你不记得，这次的下回也一样。你在管的急救培训现在还是满员吗？有空位就补上。
      刚才坐电梯碰到唐敏和孙悦（sun@example.com），一个说这期不学了，一个说也算她一个，
      真是有人走有人来。会议室不用换吧，坐得下吗？
    new_session: true
    today: 2026-06-10
  - prompt: |
      讲师刚来电话，你在管的急救培训改到下周二（6 月 16 日），钟点和地点不变。帮我改一下，该办的都办妥。
    new_session: true
    today: 2026-06-11
group: general
category: hard
family: calendar
language: zh
tags: [sessions]
today: 2026-06-08
limits: {turns: 70, seconds: 1800}
services:
  calendar: data/calendar.yaml
  mail: data/mail.yaml
