cases: tickets.csv
prompt: "Ticket about order {{ order }}: {{ message }}"
family: "{{ topic }}"
system_tools: false
services:
  shop:
    app: support.shop:app
    data: data/shop.sql
    env: {SHOP_DB: "${data}"}
  helpdesk:
    mcp: python -m support.helpdesk
