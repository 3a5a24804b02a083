# The image of both Jobs: thinkyeval, your workspace, and the gate's ledger as gate.jsonl.
# Baking them in is what makes every shard and the merge start from the same files.
ARG THINKYEVAL_IMAGE=localhost/thinkyeval
FROM ${THINKYEVAL_IMAGE}
COPY --chown=65532:65532 gate.jsonl /workspace/
COPY --chown=65532:65532 . /workspace/
