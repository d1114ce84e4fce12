CREATE TABLE customers (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    email TEXT,
    phone TEXT,
    created TEXT NOT NULL, -- the till's local time, as in 2025-03-01T09:30:00+01:00
    referred_by INTEGER REFERENCES customers (id) ON DELETE SET NULL
);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    customer_id INTEGER NOT NULL REFERENCES customers (id) ON DELETE CASCADE,
    status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'paid')),
    total TEXT NOT NULL
);
CREATE TABLE order_lines (
    order_id INTEGER NOT NULL REFERENCES orders (id) ON DELETE CASCADE,
    item TEXT NOT NULL
);
CREATE TABLE outbox (order_id INTEGER, message TEXT);
CREATE INDEX orders_by_customer ON orders (customer_id);
CREATE TRIGGER tell_the_customer AFTER UPDATE ON orders
BEGIN
    INSERT INTO outbox VALUES (NEW.id, 'Your order has changed');
END;
CREATE VIEW customer_revenue AS
    SELECT customer_id, sum(replace(total, ',', '')) AS revenue
    FROM orders WHERE status = 'paid' GROUP BY customer_id;
PRAGMA user_version = 1;
