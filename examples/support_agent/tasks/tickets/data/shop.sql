CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, days_old INTEGER, cents INTEGER);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER, cents INTEGER);

INSERT INTO orders VALUES ({{ order }}, '{{ status }}', {{ days_old }}, {{ cents }});
INSERT INTO refunds SELECT 1, {{ order }}, {{ refunded }} WHERE {{ refunded | number }} > 0;
