schedule: "0 * * * *"
retries: 0
max_active_runs: 4
spark:
  application: empty_results.py
  args: ["{{ ts }}"]
  executor_memory: 2g
failed_mentions: [U0G9QF9C6, here]
