# Two replicas on PostgreSQL and SeaweedFS. Validated, but never run: see docs/cluster.md.
name: fonte

x-fonte: &fonte
  build: .
  init: true
  environment:
    FONTE_DATABASE_PASSWORD: ${FONTE_DATABASE_PASSWORD:?choose a password}
    FONTE_S3_SECRET: ${FONTE_S3_SECRET:?choose a secret}
  configs:
    - source: store
      target: /store/store.toml
  volumes:
    - ${FONTE_FOLDER:?name the company's folder}:/company:ro
    - encoders:/cache

x-replica: &replica
  <<: *fonte
  restart: unless-stopped
  depends_on:
    ingest:
      condition: service_completed_successfully

services:
  database:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: fonte
      POSTGRES_PASSWORD: ${FONTE_DATABASE_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1]
      interval: 5s
      start_period: 1m

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    # Only S3 is open to the other containers: the master, the volumes and the filer ask for no key.
    command: >-
      server -s3 -dir=/data -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3.ip.bind=0.0.0.0 -s3.port.iceberg=0
      -master.telemetry=false -master.peers=none -master.volumeSizeLimitMB=1024 -volume.max=0
    environment:
      AWS_ACCESS_KEY_ID: fonte
      AWS_SECRET_ACCESS_KEY: ${FONTE_S3_SECRET}
    volumes:
      - objects:/data
    healthcheck:
      test: [CMD, wget, -qO-, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 1m

  bucket:
    image: chrislusf/seaweedfs:4.18
    network_mode: service:s3
    entrypoint: [sh, -c, "echo 's3.bucket.list' | weed shell | grep -qw fonte || echo 's3.bucket.create -name fonte' | weed shell"]
    depends_on:
      s3:
        condition: service_healthy

  ingest:
    <<: *fonte
    entrypoint: [sh, -c, "fonte ingest /company || [ $$? = 3 ]"] # 3: some files were skipped
    healthcheck:
      disable: true
    depends_on:
      database:
        condition: service_healthy
      bucket:
        condition: service_completed_successfully

  replica-1:
    <<: *replica
    ports: ["127.0.0.1:8001:8000"]

  replica-2:
    <<: *replica
    ports: ["127.0.0.1:8002:8000"]

configs:
  store:
    content: |
      format = 1

      [database]
      url = "postgresql://fonte:$${FONTE_DATABASE_PASSWORD}@database/fonte"

      [s3]
      url = "s3://fonte/store"
      endpoint = "http://s3:8333"
      region = "us-east-1"
      access_key = "fonte"
      secret_key = "$${FONTE_S3_SECRET}"

volumes:
  database:
  objects:
  encoders:
