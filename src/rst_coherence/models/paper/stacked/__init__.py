"""Many seeds at once, as batched products over a leading axis, on any PyTorch device.

A *run* is one entry of that axis: a seed, or one direction of a seed's two-way LSTM. An *item* is
what one cell reads: a word, sentence, paragraph or node. H is the hidden size.
"""
