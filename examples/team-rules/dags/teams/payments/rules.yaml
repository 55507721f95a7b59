schedule: "@daily"
retries: 3
max_active_runs: 1
spark:
  application: large_payments.py
  args: ["{{ ds }}", "1000"]
failed_mentions: [U024BE7LH]
