title: 按户型图统计地面面积和插座
prompt: |
  装修队等着下单，请按“户型图.png”统计工程量。面积按图上的标注尺寸计算，不计墙厚；
  图上如有变更，以变更后的为准。

  写一份“工程量.csv”，每个房间一行，表头为：房间,面积,地面材料,插座数。房间名和材料名照图上写，
  面积以平方米计，保留两位小数，数字不带单位。最后告诉我每种地面材料各需多少平方米（不计损耗）。
group: multimodal
category: doc-image
family: operations
language: zh
limits: {turns: 80, seconds: 1800}
attachments: [户型图.png]
