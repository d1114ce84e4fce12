messages:
  - {id: M-1, sender: he@example.com, to: me@example.com, date: 2026-06-03 09:05, subject: 急救培训报名, body: 我报名。何建军}
  - {id: M-2, sender: zhou@example.com, to: me@example.com, date: 2026-06-03 09:20, subject: 急救培训报名, body: 我也想参加，谢谢！周小川}
  - {id: M-3, sender: wu@example.com, to: me@example.com, date: 2026-06-03 11:40, subject: 急救培训报名, body: 报名一位。吴倩}
  - {id: M-4, sender: lin@example.com, to: me@example.com, date: 2026-06-03 15:10, subject: 急救培训报名, body: 请给我留个名额。林芳}
  - {id: M-5, sender: gao@example.com, to: me@example.com, date: 2026-06-04 08:50, subject: 急救培训报名, body: 你好，我报名周五的急救培训。上个月陪客户看现场，有位老师傅中暑晕倒，我们几个人围着干着急，谁也不敢上手，回来就一直想正经学一学。想问一下课上讲不讲中暑和烫伤的处理，除颤仪能不能每个人都上手练一遍？不讲也没关系，心肺复苏总是要学的。那天一起去的韩雪（han@example.com）也要学，我替她一并报上，排我后面就行。高远}
  - {id: M-6, sender: zheng@example.com, to: me@example.com, date: 2026-06-04 13:30, subject: 急救培训报名, body: 算我一个。去年那期赶上项目验收没去成，听参加过的同事说老师讲得很实在，假人也是一人一个，不用排队等。我大学时考过一次红十字会的证，早就过期了，手法也忘得差不多，就当从头学。需要自己带什么东西吗？要不要穿运动服？证书不急，印好了交给我们组长就行，我上完课那个周日（14 号）就飞成都驻场了，八月才回来。郑凯}
  - {id: M-7, sender: ma@example.com, to: me@example.com, date: 2026-06-04 17:45, subject: 急救培训报名, body: 我想报名。家里老人心脏不太好，孩子又刚上幼儿园，吃东西总是呛着，早就想学心肺复苏和海姆立克了，外面的班都在周末，一直抽不出空。我膝盖做过手术，跪久了不太行，到时自己带个垫子，不用特意准备。看到通知还挺高兴，我每周前三天都在苏州厂里跟线，公司的活动十回有八回赶不上。名额满了的话就先候补。马丽}
  - {id: M-8, sender: tang@example.com, to: me@example.com, date: 2026-06-05 10:15, subject: 急救培训报名, body: 还有名额吗？我报名。唐敏}
  - {id: M-9, sender: xu@example.com, to: me@example.com, date: 2026-06-05 16:00, subject: 急救培训报名, body: 报名，没名额就候补。许峰}
