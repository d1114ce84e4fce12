title: 修复会重复扣款的钱包转账
prompt: |
  钱包转账最近总对不上账：有的扣了两次，有的显示被拒绝，钱却没退回来。
  请修好 wallet.py，让它在生产环境里满足 README.md 的每一条规则。
group: general
category: repair
family: finance
language: zh
limits: {turns: 70, seconds: 2100}
requires: [python3]
tags: [crash-safety]
