"""Airflow's side of the benchmark: its three services on PostgreSQL, with LocalExecutor, tuned for short tasks."""
import json
import os
import pathlib
import secrets
import subprocess
import sys
import time
import urllib.request

import psycopg2

database_url, port = sys.argv[1:]
base_url = f"http://127.0.0.1:{port}"
settings = {
    "api": {"host": "127.0.0.1", "port": port, "base_url": base_url},
    "api_auth": {"jwt_secret": secrets.token_hex(32)},
    "core": {
        "executor": "LocalExecutor",
        "load_examples": False,
        "dags_are_paused_at_creation": False,
        "simple_auth_manager_all_admins": True,
        "hostname_callable": "socket.gethostname",
        # It is no faster with 32.
        "parallelism": 16,
        "max_active_tasks_per_dag": 32,
        "max_active_runs_per_dag": 500,
    },
    "dag_processor": {"min_file_process_interval": 600},
    "database": {"sql_alchemy_conn": database_url.replace("postgres://", "postgresql+psycopg2://")},
    "scheduler": {"scheduler_idle_sleep_time": 0.05, "max_tis_per_query": 0},
    # At the default of 5, a worker often sits that long after its task has ended.
    "workers": {"min_heartbeat_interval": 1},
}
for section, options in settings.items():
    os.environ.update({f"AIRFLOW__{section}__{name}".upper(): str(value) for name, value in options.items()})
os.environ.update(AIRFLOW_HOME=os.getcwd(), PATH=f"{sys.prefix}/bin{os.pathsep}{os.environ['PATH']}")

# A file each, since every task parses its file again. `fan` is a mapped task, which is Airflow's quickest way.
SHAPES = {
    "chain": "chain_linear(*[noop() for _ in range(20)])",
    "fan": "noop.expand(item=items()) >> noop()",
    "runs": "chain_linear(*[[noop() for _ in range(width)] for width in (1, 4, 4, 1)])",
}
HEAD = """from airflow.sdk import DAG, chain_linear, task
@task
def noop(item=None): return None
@task
def items(dag_run=None): return [0] * dag_run.conf["layers"][1]
"""
pathlib.Path("dags").mkdir()
for name, shape in SHAPES.items():
    pathlib.Path("dags", f"{name}_dag.py").write_text(f'{HEAD}with DAG("{name}", schedule=None): {shape}\n')


def airflow(*args):
    return subprocess.Popen(["airflow", *args], stdin=subprocess.DEVNULL, stdout=sys.stderr)


def finish(process):
    if process.wait() != 0:
        sys.exit(f"{process.args} failed")


def call(path, body=None, token=""):
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    request = urllib.request.Request(base_url + path, body and json.dumps(body).encode(), headers)
    return json.load(urllib.request.urlopen(request))


def rows(table, condition="true"):
    cursor.execute(f"select count(*) from {table} where {condition}")
    return cursor.fetchone()[0]


def wait_for(look):
    while not (found := look()):
        time.sleep(0.05)
    return found


def try_sign_in():
    try:
        return call("/auth/token")["access_token"]
    except OSError:
        return None


def execute(name, layers, runs):
    goal = rows("task_instance", "state = 'success'") + runs * sum(layers)
    for _ in range(runs):
        call(f"/api/v2/dags/{name}/dagRuns", {"logical_date": None, "conf": {"layers": layers}}, token)
    wait_for(lambda: rows("task_instance", "state = 'success'") >= goal or rows("task_instance", "state = 'failed'"))
    if rows("task_instance", "state = 'failed'"):
        sys.exit("a task failed")


finish(airflow("db", "migrate"))
# The scheduler's log server would listen on every interface.
services = [airflow("api-server"), airflow("scheduler", "--skip-serve-logs"), airflow("dag-processor")]
connection = psycopg2.connect(database_url)
connection.autocommit = True
cursor = connection.cursor()
token = wait_for(try_sign_in)
wait_for(lambda: rows("serialized_dag") == len(SHAPES) and rows("job", "job_type = 'SchedulerJob'"))

print("@0", flush=True)
for line in sys.stdin:
    request = json.loads(line)
    start = time.monotonic()
    finish(airflow(*request["command"])) if "command" in request else execute(**request)
    milliseconds = (time.monotonic() - start) * 1000
    wait_for(lambda: not rows("dag_run", "state <> 'success'"))
    print(f"@{milliseconds}", flush=True)
