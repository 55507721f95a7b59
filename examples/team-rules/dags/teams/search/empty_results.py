"""Counts an hour's searches that found nothing. The rows are made up, so that it runs anywhere."""
import sys

from pyspark.sql import SparkSession

searches = SparkSession.builder.getOrCreate().range(500).selectExpr("id % 9 as results")
print(f"{sys.argv[1]}: {searches.where(searches.results == 0).count()} searches found nothing")
