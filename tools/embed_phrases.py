"""Write the shipped text embeddings. Run it after editing the default hierarchy or the lexicon."""

import numpy as np

from hier_seg.hierarchy_file import load_hierarchy
from hier_seg.labeling.scorers import phrases

if __name__ == "__main__":
    texts = phrases.every_phrase(load_hierarchy())
    vectors = phrases.embed(texts, None).astype(np.float16)
    np.savez_compressed(phrases.SHIPPED, prompts=[phrases.prompt(text) for text in texts], vectors=vectors)
