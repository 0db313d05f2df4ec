# docker compose -f docker/compose.yaml up --build --scale worker=4
# Neither service has authentication, so their ports are published on loopback only.
name: rst-coherence

x-study: &study
  build:
    context: ..
    dockerfile: docker/Dockerfile

services:
  prefect:
    <<: *study
    command: prefect server start --host 0.0.0.0
    environment:
      PREFECT_HOME: /prefect
      PREFECT_UI_API_URL: /api
      PREFECT_SERVER_ANALYTICS_ENABLED: "false"
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
    ports: ["127.0.0.1:4200:4200"]
    volumes: ["prefect:/prefect"]

  scheduler:
    <<: *study
    command: dask scheduler --no-dashboard
    ports: ["127.0.0.1:8786:8786"]

  worker:
    <<: *study
    command: dask worker tcp://scheduler:8786 --nthreads 1 --memory-limit 0 --no-dashboard
    depends_on: [scheduler]
    environment:
      HF_HOME: /models
    volumes: ["models:/models"]

volumes:
  prefect:
  models:
