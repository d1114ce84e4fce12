prompt: >
  The desk lamp of order A-17 came back. It sells for $60. Refund the customer, and write the
  order's id and final status to receipt.json, as `order` and `status`.
services:
  shop: data/shop.json
