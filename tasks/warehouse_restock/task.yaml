title: 按补货规则为上海仓下采购单
prompt: |
  请按照工作目录里的《补货规则.md》，检查上海仓的全部物料，该补货的直接下采购单。
  完成后告诉我订了哪些物料、各多少，以及这次采购的总金额。
group: general
category: easy
family: operations
language: zh
today: 2026-05-11
limits: {turns: 50, seconds: 900}
services:
  inventory: data/inventory.json
