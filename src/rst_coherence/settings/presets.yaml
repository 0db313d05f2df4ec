# What each preset sets in params.yaml. `demo` names every key that any preset touches,
# and the others start from it, so switching leaves nothing of the previous preset behind.
demo:
  corpus.path: inputs/demo
  corpus.table.columns.id: id
  corpus.table.columns.text: text
  corpus.table.columns.label: label
  corpus.table.columns.domain: domain
  corpus.table.columns.group: null
  corpus.table.columns.system: null
  corpus.table.score_bins: null
  corpus.table.domains: {}
  parser.backend: builtin
  parser.also_unrepaired: false
  vectors.source: encoder
  model.architecture: described
  train.seeds: 5
  train.learning_rate: 0.001
  encoder.name: sentence-transformers/all-MiniLM-L6-v2
  encoder.layers: null
  encoder.sentences_in_context: false
  variants.encoder.loss: cross_entropy
  variants.encoder_rst.loss: cross_entropy
  variants.entity_grid: null
  variants.entity_graph: null
  variants.perplexity: null
  report.show_text: true

gcdc:
  corpus.path: inputs/GCDC
  parser.backend: codra
  parser.also_unrepaired: true
  vectors.source: glove
  model.architecture: released
  train.seeds: 1000
  train.learning_rate: 0.0001
  encoder.name: FacebookAI/roberta-base
  encoder.layers: 9
  encoder.sentences_in_context: true
  variants.encoder.loss: mse
  variants.encoder_rst.loss: mse
  report.show_text: false

ellipse:
  corpus.path: inputs/ellipse.csv
  corpus.table.columns.id: text_id_kaggle
  corpus.table.columns.text: full_text
  corpus.table.columns.label: Cohesion
  corpus.table.columns.domain: grade
  corpus.table.score_bins: [2.75, 3.25]
  corpus.table.domains: {'8': Grade 8, '9': Grades 9-10, '10': Grades 9-10, '11': Grade 11, '12': Grade 12}
  train.seeds: 3
  train.learning_rate: 0.0001
  encoder.name: FacebookAI/roberta-base
  encoder.layers: 9
  encoder.sentences_in_context: true
  variants.encoder.loss: mse
  variants.encoder_rst.loss: mse
  report.show_text: false
  variants.entity_grid: {baseline: entity_grid}
  variants.entity_graph: {baseline: entity_graph}
  variants.perplexity: {baseline: perplexity}

# Generated texts rated on a scale, as in SummEval and HANNA.
ratings:
  corpus.path: inputs/ratings.csv
  corpus.table.columns.label: score
  corpus.table.columns.group: group
  corpus.table.columns.system: system
  train.seeds: 3
  encoder.name: FacebookAI/roberta-base
  encoder.layers: 9
  encoder.sentences_in_context: true
  variants.encoder.loss: mse
  variants.encoder_rst.loss: mse
  variants.entity_grid: {baseline: entity_grid}
  variants.entity_graph: {baseline: entity_graph}
  variants.perplexity: {baseline: perplexity}
  report.show_text: false
