CREATE TABLE IF NOT EXISTS airport_days (
  day TEXT,
  origin TEXT,
  flights INTEGER NOT NULL,
  late INTEGER NOT NULL,
  mean_delay REAL NOT NULL,
  PRIMARY KEY (day, origin)
) WITHOUT ROWID;

-- Delete, then insert, in one transaction: a rerun replaces the day, and no reader sees it half loaded.
DELETE FROM airport_days WHERE day = {{ ds }};

INSERT INTO airport_days
SELECT {{ ds }}, value ->> 'origin', value ->> 'flights', value ->> 'late',
       round(1.0 * (value ->> 'delay') / (value ->> 'flights'), 1)
FROM json_each({{ inputs.airports }});
