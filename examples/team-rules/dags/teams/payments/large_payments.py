"""Counts a day's payments over a limit. The rows are made up, so that it runs anywhere."""
import sys

from pyspark.sql import SparkSession

day, limit = sys.argv[1], int(sys.argv[2])
payments = SparkSession.builder.getOrCreate().range(500).selectExpr("id * 7 as amount")
print(f"{day}: {payments.where(payments.amount > limit).count()} payments over {limit}")
