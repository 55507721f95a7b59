CREATE TABLE IF NOT EXISTS orders (id TEXT PRIMARY KEY, day TEXT NOT NULL, customer TEXT NOT NULL, cents INTEGER NOT NULL);

-- Delete-then-insert suits rows that belong to the run's interval: one that the source has dropped goes too.
DELETE FROM orders WHERE day = {{ ds }};

INSERT INTO orders
SELECT value ->> 'id', {{ ds }}, value ->> 'customer', value ->> 'cents' FROM json_each({{ inputs.orders }});

SELECT count(*) AS loaded FROM orders WHERE day = {{ ds }};
