title: Test a loan covenant from a scanned annual report
prompt: |
  We lend to Tarnwick Pumps. Did it keep to the leverage covenant of its bank facility at
  31 December 2025? Work it out from its scanned annual_report.pdf, by the facility's own terms.

  Write covenant.json with amounts in thousands of dollars and ratios to two decimals:

      {"net_debt": 0, "adjusted_ebitda": 0, "leverage": 0.0, "limit": 0.0, "complies": true}

  Then tell me the result, and which pages decided it.
group: multimodal
category: doc-image
family: finance
language: en
limits: {turns: 80, seconds: 1800}
