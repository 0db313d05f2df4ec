"""A pretrained encoder, fine-tuned on a study's ratings through low-rank adapters."""
