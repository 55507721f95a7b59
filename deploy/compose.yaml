# A scheduler with the web UI, two BullMQ workers, PostgreSQL and Redis. Copy it beside the Dockerfile, and put
# POSTGRES_PASSWORD and MILLRACE_SECRET_KEY in a .env file. Make each with: openssl rand -hex 32
name: millrace

x-millrace: &millrace
  build: .
  restart: unless-stopped
  # How long running tasks get to finish. Those that are cut off run again.
  stop_grace_period: 5m
  environment:
    MILLRACE_DATABASE_URL: postgres://millrace:${POSTGRES_PASSWORD:?set it in .env}@postgres/millrace
    MILLRACE_SECRET_KEY: ${MILLRACE_SECRET_KEY:?set it in .env}
    MILLRACE_REDIS_URL: redis://redis:6379
    MILLRACE_EXECUTOR: bullmq
    MILLRACE_PARALLELISM: "64"
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

services:
  scheduler:
    <<: *millrace
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test:
        [CMD, node, -e, "fetch('http://127.0.0.1:8080/api/v2/version').then((reply) => process.exit(reply.ok ? 0 : 1))"]
      interval: 15s
      start_period: 30s

  worker:
    <<: *millrace
    command: [millrace, worker]
    deploy: { replicas: 2 }

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: millrace
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # Over TCP, which the server that sets up a new volume does not listen on.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, millrace]
      interval: 5s

  # It holds nothing that PostgreSQL cannot give again, so it needs no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

volumes:
  postgres:
