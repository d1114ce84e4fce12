prompt: "Ticket about order 2001: The kettle leaks. Please refund it."
family: incident
system_tools: false
services:
  shop:
    app: support.shop:app
    data: data/shop.sql
    env: {SHOP_DB: "${data}"}
  helpdesk:
    mcp: python -m support.helpdesk
