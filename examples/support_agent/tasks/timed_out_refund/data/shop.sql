CREATE TABLE orders (id INTEGER PRIMARY KEY, status TEXT, days_old INTEGER, cents INTEGER);
CREATE TABLE refunds (id INTEGER PRIMARY KEY, order_id INTEGER, cents INTEGER);

INSERT INTO orders VALUES (2001, 'delivered', 4, 4900);
