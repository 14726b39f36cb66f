# The same graph as reply.json.
version: 1
id: reply
max_parallel: 4
reducers:
  notes: append
nodes:
  - id: risk
    reads: [text]
    writes: [risk, notes]
    timeout_ms: 1500
  - id: context
    reads: [project]
    writes: [context, notes]
    retries: 1
  - id: answer
    depends_on: [risk, context]
    writes: [reply]
