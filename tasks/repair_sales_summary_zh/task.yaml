title: 修复门店销量汇总脚本
prompt: |
  门店销量汇总脚本 summary.py 最近不是报错就是数字对不上。请按 README.md 里的规则把它修好，
  以后各门店交上来的文件都要能算对。
group: general
category: repair
family: sales
language: zh
limits: {turns: 40, seconds: 1200}
requires: [python3]
