# A scheduler, worker or Prefect server with this study's library. Build it from the study's root.
FROM python:3.11-slim

COPY constraints.txt /study/
RUN pip install --no-cache-dir --requirement /study/constraints.txt
COPY src /study/src
COPY docker/codra /study/docker/codra
ENV PYTHONPATH=/study/src DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1
