# Every setting of the study. `rst-coherence use PRESET` rewrites the values and keeps the comments.
version: 3

# Where pretrained networks and training run: auto, cpu, cuda or mps.
device: cpu

corpus:
  # A GCDC folder; one table (CSV, TSV, xlsx, JSON, JSON Lines, Parquet); or inputs/demo for the demonstration.
  path: inputs/demo
  # The files' encoding: utf-8, cp1252, utf-16, ...
  encoding: utf-8
  # What separates paragraphs: blank_lines (the released code) or lines (Lai and Tetreault).
  paragraphs: blank_lines
  # auto reads only the prose of Markdown, tags, lists and pages, as `score` does; none reads it all. GCDC is always none.
  markup: auto
  # Leave out rows with no text, with a warning, instead of stopping.
  skip_empty_texts: false
  # For a drawn split, and for constructing the demonstration.
  seed: 0
  gcdc:
    # labelA (experts, as in the paper) or labelM (crowd).
    label: labelA
    # The Yelp dataset's review file, for copies of GCDC that lack Yelp's texts.
    yelp_reviews: inputs/none
  table:
    # Without an id, rows are numbered; without a domain there is one; without a split, one is drawn.
    columns:
      id: id
      text: text
      label: label
      domain: domain
      split: split
      # The source that texts share, which is never on both sides of a split.
      group: null
      # The system that wrote each text.
      system: null
    # Several raters are averaged: a list of their columns, or `rows` if each row is one rater's.
    raters: null
    # For ratings in words, their order from worst to best, as in [poor, fair, good, excellent].
    classes: null
    # The highest rating of class 1, and of class 2. Without it, a scale is cut at its terciles.
    score_bins: null
    # Renames or merges domains, as in {'9': Grades 9-10, '10': Grades 9-10}.
    domains: {}
    # The share of a drawn split that is for testing.
    test_fraction: 0.2
    # stable (added rows move no others) or stratified (exact shares, but any new row moves texts).
    draw: stable
  # Further tables, each a domain, as in {stories: {path: inputs/stories.csv, table: {...}}}.
  others: {}
  demo:
    passages: 600
    # links (unrelated clauses are joined) or order (shuffled and foreign sentences, far harder).
    faults: links

# Repairs that keep CODRA alive. None changes a word or a paragraph.
punctuation:
  rule_lines: true
  dash_runs: true
  emoticons: true
  square_brackets: true
  fused_brackets: true
  empty_quotes: true
  final_stops: true
  square_pairs: true
  closing_brackets: true
  no_stop_after_symbols: true

parser:
  # builtin; codra (in containers); files (trees made elsewhere); or your own "module:Class".
  backend: builtin
  # For builtin: fast, or accurate.
  size: fast
  # For your own class.
  options: {}
  # The sentence splitter: learned, or the older and weaker punkt.
  sentences: learned
  # The stage fails if a larger share of documents has no tree.
  max_failure_rate: 0.1
  # Also parse the unrepaired texts, for Table 5.
  also_unrepaired: false
  codra:
    base_image: nlpbox/codra:2018-05-22
    # Limits for one document, and for one container.
    timeout_seconds: 300
    memory_mb: 4096
  files:
    # A folder of <id>.dis or <id>.rs3, or the authors' gcdc_trees.
    path: inputs/none
    encoding: utf-8
    # Further relation names, as in {aside: Elaboration}.
    relations: {}

# Word vectors for the paper's models.
vectors:
  # glove, or encoder (derived from MiniLM).
  source: encoder
  # GloVe's .txt or .zip.
  path: inputs/none
  # With no path, download glove.42B.300d.zip (1.9 GB).
  download: false

# The frozen encoder of the extended variants.
encoder:
  # A BERT-style model on Hugging Face, or a folder.
  name: sentence-transformers/all-MiniLM-L6-v2
  # A commit of that model. Those that the presets name are pinned already.
  revision: null
  # Use only this many layers; null uses all.
  layers: null
  # true reads the running text; false reads each sentence alone, as sentence encoders expect.
  sentences_in_context: false
  # float32, bfloat16 or int8: each is faster and less exact. A processor without it uses float32.
  precision: bfloat16

model:
  # described (the paper's text) or released (the code that made its numbers).
  architecture: described
  hidden_size: 100
  label_size: 50
  # Only the released architecture has dropout.
  dropout: 0.5

train:
  # Runs of each variant.
  seeds: 5
  # The paper uses 0.0001.
  learning_rate: 0.001
  epochs: 2
  # cross_entropy, weighted, ordinal or mse.
  loss: cross_entropy
  # compiled; stacked for many seeds at once on a GPU; or torch for the readable modules.
  engine: compiled
  # For training alone; null follows `device`. The compiled engine runs on the CPU.
  device: null
  # pooled (one model, as in the paper) or separate (one per domain).
  domains: pooled

# test; dev or cross_validation, for choosing; leave_one_domain_out; or transfer.
evaluation: test

# Each is a row of the tables. It has a family (paper, extended or tuned), or else one of
#   baseline: length, tfidf, entity_grid, entity_graph or perplexity
#   column: the corpus's column of another system's scores
#   learner: your own "module:Class", with any options: {...}
# Flags: tree (T), nuclearity (NS), relations (R), edus (E) and parseq.
# A variant may override any train setting (null keeps it), and max_seeds caps its runs.
variants:
  rst_t: {family: paper, tree: true, learning_rate: null}
  rst_t_ns: {family: paper, tree: true, nuclearity: true, learning_rate: null}
  rst_t_ns_r: {family: paper, tree: true, nuclearity: true, relations: true, learning_rate: null}
  rst_t_ns_r_e: {family: paper, tree: true, nuclearity: true, relations: true, edus: true, learning_rate: null}
  parseq: {family: paper, parseq: true, learning_rate: null}
  ensemble_t: {family: paper, parseq: true, tree: true, learning_rate: null}
  ensemble_t_ns: {family: paper, parseq: true, tree: true, nuclearity: true, learning_rate: null}
  ensemble_t_ns_r: {family: paper, parseq: true, tree: true, nuclearity: true, relations: true, learning_rate: null}
  length: {baseline: length}
  tfidf: {baseline: tfidf}
  encoder: {family: extended, loss: cross_entropy, max_seeds: 10}
  encoder_rst: {family: extended, tree: true, nuclearity: true, relations: true, loss: cross_entropy, max_seeds: 10}

statistics:
  # For the bootstrap over seeds and documents.
  resamples: 2000
  seed: 0

report:
  # Show corpus text in the report. Leave it off for a corpus that you may not pass on.
  show_text: true
  # Test the exported model on damaged versions of this many evaluated texts.
  probes: 0

# The model that `rst-coherence score` uses. Choose it before you see test results.
export:
  variant: encoder_rst
  seeds: 3

# Where work runs. This changes no result.
compute:
  # Worker processes or containers; null keeps every core busy.
  workers: null
  # A Dask scheduler's address, such as tcp://127.0.0.1:8786.
  scheduler: null
