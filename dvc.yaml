# The stage graph. A stage depends on its own entry in code.json, which the `code` stage works out
# from what it imports. Outputs that persist are reused only where their recorded keys still match.
stages:
  # Stops the run, with advice, if a corpus, image, vector file, encoder or class is missing.
  preflight:
    cmd: python -m flows preflight
    params:
      - corpus
      - parser
      - vectors
      - encoder
      - variants
      - device
    outs:
      - data/preflight.txt:
          cache: false

  code:
    cmd: python -m pipeline code
    deps:
      - data/preflight.txt
      - flows
      - pipeline
      - src/rst_coherence
      - inputs/watched
    params:
      - corpus
      - parser
      - encoder
      - variants
      - model
      - train
      - device
      - export.variant
    outs:
      - code.json:
          cache: false

  ingest:
    cmd: python -m flows ingest
    deps:
      - ${corpus.path}
      - ${corpus.gcdc.yelp_reviews}
    params:
      - corpus
      - code.json: [stages.ingest]
    outs:
      - data/corpus.parquet
      - data/columns.parquet
    metrics:
      - results/stages/ingest.json:
          cache: false

  punctuation:
    cmd: python -m flows punctuation
    deps:
      - data/corpus.parquet
    params:
      - punctuation
      - code.json: [stages.punctuation]
    outs:
      - data/repaired.parquet
    metrics:
      - results/stages/punctuation.json:
          cache: false

  parse:
    cmd: python -m flows parse
    deps:
      - docker/codra
      - data/corpus.parquet
      - data/repaired.parquet
      - ${parser.files.path}
    params:
      - parser
      - device
      - code.json: [stages.parse]
    outs:
      - data/parses.parquet:
          persist: true
    metrics:
      - results/stages/parse.json:
          cache: false

  serialise:
    cmd: python -m flows serialise
    deps:
      - data/parses.parquet
    params:
      - code.json: [stages.serialise]
    outs:
      - data/trees.parquet

  vectors:
    cmd: python -m flows vectors
    deps:
      - data/trees.parquet
      - ${vectors.path}
    params:
      - vectors
      - code.json: [stages.vectors]
    outs:
      - data/vectors/paper.parquet
    metrics:
      - results/stages/vectors.json:
          cache: false

  encode:
    cmd: python -m flows encode
    deps:
      - data/trees.parquet
    params:
      - encoder
      - device
      - code.json: [stages.encode]
    outs:
      - data/vectors/extended.parquet:
          persist: true

  # Notes for each variant the hash of the one of these that it reads.
  inputs:
    cmd: python -m pipeline inputs
    deps:
      - data/columns.parquet
      - data/vectors/paper.parquet
      - data/vectors/extended.parquet
    params:
      - variants
      - code.json: [stages.inputs]
    outs:
      - results/stages/inputs.json:
          cache: false

  train:
    foreach: ${variants}
    do:
      cmd: python -m flows train ${key}
      deps:
        - data/trees.parquet
      params:
        - variants.${key}
        - model
        - train
        - device
        - evaluation
        - code.json:
            - variants.${key}
        - results/stages/inputs.json:
            - ${key}
      outs:
        - data/predictions/${key}.parquet:
            persist: true

  # It leaves out train.seeds, since it has a number of its own.
  export:
    cmd: python -m flows export
    deps:
      - data/corpus.parquet
      - data/parses.parquet
      - data/trees.parquet
    params:
      - export
      - variants.${export.variant}
      - model
      - train.learning_rate
      - train.epochs
      - train.loss
      - train.engine
      - train.device
      - device
      - corpus.table.columns
      - punctuation
      - parser
      - vectors
      - encoder
      - code.json: [stages.export]
      - results/stages/inputs.json:
          - ${export.variant}
    outs:
      - model

  # It tracks `variants` too, because the folder alone does not show that one was removed.
  aggregate:
    cmd: python -m flows aggregate
    deps:
      - data/corpus.parquet
      - data/columns.parquet
      - data/parses.parquet
      - data/trees.parquet
      - data/vectors/paper.parquet
      - data/vectors/extended.parquet
      - data/predictions
    params:
      - variants
      - evaluation
      - train.domains
      - statistics
      - code.json: [stages.aggregate]
    outs:
      - results/statistics.json
      - results/plots
    metrics:
      - results/metrics.json:
          cache: false
      - results/details.json:
          cache: false

  report:
    cmd: python -m flows report
    deps:
      - data/parses.parquet
      - data/trees.parquet
      - data/predictions
      - model
      - results/statistics.json
    params:
      - corpus
      - punctuation
      - parser
      - vectors
      - encoder
      - model
      - train
      - evaluation
      - variants
      - statistics
      - report
      - code.json: [stages.report]
    outs:
      - results/report.html
      - results/tables
      - results/figures

plots:
  - Accuracy:
      template: bar_horizontal
      x: accuracy
      y:
        results/plots/average.json: variant
  - Macro F1:
      template: bar_horizontal
      x: f1_macro
      y:
        results/plots/average.json: variant
  - F1 by class:
      template: bar_horizontal
      x: f1
      y:
        results/plots/classes.json: row
