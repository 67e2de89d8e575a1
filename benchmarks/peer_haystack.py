"""The peer: Haystack's hybrid search with its defaults. BM25 20 and dense 20, RRF to 20, then the cross-encoder.

Runs in an environment of its own. Arguments: index file, embedder, reranker, and a corpus if that is to be indexed.
With no corpus it reads a JSON list with one question a line, and writes the ids of its ten hits.
"""

import json
import os
import sys
from pathlib import Path

from retrieval_sets import read_lines

CANDIDATES = 20
# Left in bfloat16, the embedder is many times slower on a CPU that lacks those instructions.
EMBEDDING = {"progress_bar": False, "model_kwargs": {"dtype": "float32"}}


def ingest(index: str, embedder: str, corpus: Path) -> None:
    from haystack import Document
    from haystack.components.embedders import SentenceTransformersDocumentEmbedder
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    documents = [
        Document(id=row["_id"], content=f"{row.get('title', '')}\n{row['text']}") for row in read_lines(corpus)
    ]
    indexer = SentenceTransformersDocumentEmbedder(embedder, **EMBEDDING)
    indexer.warm_up()
    store = InMemoryDocumentStore(embedding_similarity_function="cosine")
    store.write_documents(indexer.run(documents)["documents"])
    store.save_to_disk(index)


def serve(index: str, embedder: str, reranker: str) -> None:
    from haystack import Pipeline
    from haystack.components.embedders import SentenceTransformersTextEmbedder
    from haystack.components.joiners import DocumentJoiner
    from haystack.components.rankers import SentenceTransformersSimilarityRanker
    from haystack.components.retrievers import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore

    store, pipeline = InMemoryDocumentStore.load_from_disk(index), Pipeline()
    pipeline.add_component("embed", SentenceTransformersTextEmbedder(embedder, **EMBEDDING))
    pipeline.add_component("dense", InMemoryEmbeddingRetriever(store, top_k=CANDIDATES))
    pipeline.add_component("bm25", InMemoryBM25Retriever(store, top_k=CANDIDATES))
    pipeline.add_component("fuse", DocumentJoiner("reciprocal_rank_fusion", top_k=CANDIDATES))
    pipeline.add_component("rerank", SentenceTransformersSimilarityRanker(model=reranker, top_k=10))
    for sender, receiver in [("embed", "dense"), ("dense", "fuse"), ("bm25", "fuse"), ("fuse", "rerank")]:
        pipeline.connect(sender, receiver)
    for line in sys.stdin:
        [question] = json.loads(line)
        found = pipeline.run({"embed": {"text": question}, "bm25": {"query": question}, "rerank": {"query": question}})
        print(json.dumps([document.id for document in found["rerank"]["documents"]]), flush=True)


if __name__ == "__main__":
    os.environ.update(HAYSTACK_TELEMETRY_ENABLED="False", HF_HUB_DISABLE_TELEMETRY="1")  # read at import
    index, embedder, reranker, *corpus = sys.argv[1:]
    ingest(index, embedder, Path(corpus[0])) if corpus else serve(index, embedder, reranker)
