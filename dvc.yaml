# The stage graph. A test checks each stage's code dependencies against what it imports.
stages:
  # Stops the run, with advice, if a corpus, image, vector file or encoder is missing.
  preflight:
    cmd: python -m flows preflight
    deps:
      - flows/preflight.py
      - flows/runtime
      - pipeline/preflight.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/settings
      - src/rst_coherence/workspace/requirements.py
    params:
      - corpus
      - parser
      - vectors
      - encoder
    outs:
      - data/preflight.txt

  ingest:
    cmd: python -m flows ingest
    deps:
      - flows/ingest.py
      - flows/runtime
      - pipeline/ingest.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/corpus
      - src/rst_coherence/text/structure.py
      - src/rst_coherence/corpus/document.py
      - src/rst_coherence/corpus/document_table.py
      - src/rst_coherence/trees/tree.py
      - data/preflight.txt
      - ${corpus.path}
      - ${corpus.gcdc.yelp_reviews}
    params:
      - corpus
    outs:
      - data/corpus.parquet
    metrics:
      - results/stages/ingest.json:
          cache: false

  punctuation:
    cmd: python -m flows punctuation
    deps:
      - flows/punctuation.py
      - flows/runtime
      - pipeline/punctuation.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/corpus/table.py
      - src/rst_coherence/text/punctuation.py
      - src/rst_coherence/text/settings.py
      - src/rst_coherence/corpus/document.py
      - src/rst_coherence/corpus/document_table.py
      - src/rst_coherence/trees/tree.py
      - data/corpus.parquet
    params:
      - punctuation
    outs:
      - data/repaired.parquet
    metrics:
      - results/stages/punctuation.json:
          cache: false

  parse:
    cmd: python -m flows parse
    deps:
      - flows/parse.py
      - flows/runtime
      - pipeline/parse.py
      - pipeline/paths.py
      - pipeline/fan_out.py
      - src/rst_coherence/storage
      - src/rst_coherence/corpus/table.py
      - src/rst_coherence/corpus/document.py
      - src/rst_coherence/corpus/document_table.py
      - src/rst_coherence/parsers/${parser.backend}
      - src/rst_coherence/parsers/interface.py
      - src/rst_coherence/parsers/job.py
      - src/rst_coherence/parsers/settings.py
      - src/rst_coherence/parsers/table.py
      - src/rst_coherence/text/structure.py
      - src/rst_coherence/trees
      - docker/codra
      - data/corpus.parquet
      - data/repaired.parquet
      - ${parser.files.path}
    params:
      - parser
    outs:
      - data/parses.parquet
    metrics:
      - results/stages/parse.json:
          cache: false

  serialise:
    cmd: python -m flows serialise
    deps:
      - flows/serialise.py
      - flows/runtime
      - pipeline/serialise.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/corpus
      - src/rst_coherence/parsers/table.py
      - src/rst_coherence/text/structure.py
      - src/rst_coherence/trees/json_format.py
      - src/rst_coherence/trees/tree.py
      - data/parses.parquet
    outs:
      - data/trees.parquet

  vectors:
    cmd: python -m flows vectors
    deps:
      - flows/vectors.py
      - flows/runtime
      - pipeline/vectors.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/features/vectors
      - src/rst_coherence/corpus/document.py
      - src/rst_coherence/corpus/document_table.py
      - src/rst_coherence/trees/tree.py
      - data/trees.parquet
      - ${vectors.path}
    params:
      - vectors
    outs:
      - data/vectors/paper.parquet
    metrics:
      - results/stages/vectors.json:
          cache: false

  encode:
    cmd: python -m flows encode
    deps:
      - flows/encode.py
      - flows/runtime
      - pipeline/encode.py
      - pipeline/paths.py
      - pipeline/fan_out.py
      - src/rst_coherence/storage
      - src/rst_coherence/features/encodings
      - src/rst_coherence/corpus/document.py
      - src/rst_coherence/corpus/document_table.py
      - src/rst_coherence/trees/tree.py
      - data/trees.parquet
    params:
      - encoder
    outs:
      - data/vectors/extended.parquet

  train:
    foreach: ${variants}
    do:
      cmd: python -m flows train ${key}
      deps:
        - flows/train.py
        - flows/runtime
        - pipeline/train.py
        - pipeline/paths.py
        - pipeline/fan_out.py
        - src/rst_coherence/storage
        - src/rst_coherence/models/${item.family}
        - src/rst_coherence/evaluation/runs.py
        - src/rst_coherence/features/encodings/table.py
        - src/rst_coherence/features/vectors/table.py
        - src/rst_coherence/corpus/document.py
        - src/rst_coherence/corpus/document_table.py
        - src/rst_coherence/trees/tree.py
        - data/trees.parquet
        - data/vectors/${item.family}.parquet
      params:
        - variants.${key}
        - model
        - train
        - evaluation
      outs:
        - data/predictions/${key}.parquet

  export:
    cmd: python -m flows export
    deps:
      - flows/export.py
      - flows/runtime
      - pipeline/export.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/models
      - src/rst_coherence/evaluation/runs.py
      - src/rst_coherence/scoring/bundle.py
      - src/rst_coherence/scoring/calibration.py
      - src/rst_coherence/scoring/card.py
      - src/rst_coherence/scoring/settings.py
      - src/rst_coherence/corpus/table.py
      - src/rst_coherence/features/encodings
      - src/rst_coherence/parsers/builtin
      - src/rst_coherence/parsers/interface.py
      - src/rst_coherence/parsers/settings.py
      - src/rst_coherence/parsers/table.py
      - src/rst_coherence/text
      - src/rst_coherence/features/vectors/settings.py
      - src/rst_coherence/features/vectors/table.py
      - src/rst_coherence/corpus
      - src/rst_coherence/trees/tree.py
      - data/corpus.parquet
      - data/parses.parquet
      - data/trees.parquet
      - data/vectors/paper.parquet
      - data/vectors/extended.parquet
    params:
      - export
      - variants.${export.variant}
      - model
      - train
      - corpus.table.columns
      - punctuation
      - parser
      - vectors
      - encoder
    outs:
      - model

  # It tracks `variants` too, because the folder alone does not show that one was removed.
  aggregate:
    cmd: python -m flows aggregate
    deps:
      - flows/aggregate.py
      - flows/runtime
      - pipeline/aggregate.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/evaluation
      - src/rst_coherence/evaluation/runs.py
      - src/rst_coherence/corpus/table.py
      - src/rst_coherence/features/encodings/table.py
      - src/rst_coherence/parsers/table.py
      - src/rst_coherence/features/vectors/table.py
      - src/rst_coherence/corpus/document.py
      - src/rst_coherence/corpus/document_table.py
      - src/rst_coherence/trees/tree.py
      - data/corpus.parquet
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
      - flows/report.py
      - flows/runtime
      - pipeline/report.py
      - pipeline/paths.py
      - src/rst_coherence/storage
      - src/rst_coherence/version.py
      - src/rst_coherence/report
      - src/rst_coherence/evaluation
      - src/rst_coherence/evaluation/runs.py
      - src/rst_coherence/corpus
      - src/rst_coherence/parsers/table.py
      - src/rst_coherence/text/structure.py
      - src/rst_coherence/trees
      - data/parses.parquet
      - data/trees.parquet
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
