# An agentic-qe pipeline whose first two steps race for results.score.
id: gate
name: Quality gate
steps:
  - id: coverage
    name: Measure coverage
    domain: coverage-analysis
    action: measure
    timeout: ${TIMEOUT}
    outputMapping: {percent: score}
  - id: audit
    name: Audit dependencies
    domain: security-compliance
    action: audit
    outputMapping: {grade: score}
  - id: decide
    name: Decide
    domain: quality-assessment
    action: decide
    dependsOn: [coverage, audit]
    inputMapping: {score: results.score}
