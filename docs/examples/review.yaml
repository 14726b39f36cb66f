# Four mistakes, for `joincheck validate` to find.
nodes:
  - id: style
    writes: [summary]
    timeout_ms: 60000
  - id: security
    writes: [summary]
    retries: twice
  - id: report
    depends_on: [style, security]
  - id: publish
    depends_on: [reprot]
