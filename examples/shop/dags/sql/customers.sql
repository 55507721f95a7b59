CREATE TABLE IF NOT EXISTS customers (name TEXT PRIMARY KEY, last_order TEXT NOT NULL);

-- An upsert suits rows that outlive the interval. With max(), rerunning an old day cannot turn the date back.
INSERT INTO customers
SELECT DISTINCT customer, day FROM orders WHERE day = {{ ds }}
ON CONFLICT (name) DO UPDATE SET last_order = max(last_order, excluded.last_order);
