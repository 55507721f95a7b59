# One image for schedulers, workers and task Pods. Copy this file and .dockerignore into your project, whose
# package.json depends on millrace, pg, and the packages of the executors that you use.
FROM node:22-bookworm AS packages
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev

FROM node:22-bookworm-slim
# tini reaps what tasks leave behind, which Node does not do as process 1.
RUN apt-get update \
  && apt-get install -y --no-install-recommends tini ca-certificates \
  && rm -rf /var/lib/apt/lists/* \
  && install -d -o node -g node /var/lib/millrace
WORKDIR /app
COPY --from=packages /app/node_modules node_modules
COPY . .
ENV PATH=/app/node_modules/.bin:$PATH MILLRACE_HOME=/var/lib/millrace
USER 1000
EXPOSE 8080
ENTRYPOINT ["tini", "--"]
CMD ["millrace", "start", "--host", "0.0.0.0"]
