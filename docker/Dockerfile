# A scheduler, worker or Prefect server with this study's library. Build it from the study's root.
FROM python:3.11-slim

COPY constraints.txt /study/
# PyPI's PyTorch brings gigabytes of CUDA libraries. For a GPU, set this to https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-cache-dir --no-deps --index-url "$TORCH_INDEX" \
        --constraint /study/constraints.txt torch \
    && pip install --no-cache-dir --requirement /study/constraints.txt
COPY src /study/src
COPY docker/codra /study/docker/codra
ENV PYTHONPATH=/study/src DO_NOT_TRACK=1 HF_HUB_DISABLE_TELEMETRY=1
