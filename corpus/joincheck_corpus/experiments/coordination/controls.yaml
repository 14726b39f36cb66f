# Steps that do not interfere. They show what each condition costs where none is needed.
version: 1
corpus: coordination
kind: constructed
workflows:
  ticket-enrichment:
    about: Two classifiers read one ticket, and each fills in its own field.
    control: true
    request: {text: URGENT my invoice is wrong}
    steps:
      route:
        writes: {team: "{{ 'billing' if 'invoice' in text else 'support' }}"}
        check: team == 'billing'
      rank:
        writes: {priority: "{{ 1 if 'URGENT' in text else 3 }}"}
        check: priority == 1
    oracle:
      the ticket is routed and ranked: team == 'billing' and priority == 1
    conditions:
      dependency: {order: [route, rank]}
      join:
        add:
          file:
            merges: [route, rank]
            writes: {team: "{{ route.team }}", priority: "{{ rank.priority }}"}

  separate-budgets:
    about: Two departments each pay from a budget of their own.
    control: true
    request: {travel: 900, training: 500}
    steps:
      book: {writes: {travel: "{{ travel - 640 }}"}, check: travel == 260}
      enrol: {writes: {training: "{{ training - 300 }}"}, check: training == 200}
    oracle:
      both are paid for: travel == 260 and training == 200
    conditions:
      dependency: {order: [book, enrol]}
      join:
        add:
          settle:
            merges: [book, enrol]
            writes: {travel: "{{ book.travel }}", training: "{{ enrol.training }}"}
      reducer:
        reducers: {travel: sum, training: sum}
        change:
          book: {writes: {travel: -640}}
          enrol: {writes: {training: -300}}

  ci-checks:
    about: Three checks of one commit each report under their own name.
    control: true
    request: {warnings: [], failures: [], covered: 91}
    steps:
      lint: {writes: {lint_ok: "{{ warnings == [] }}"}, check: lint_ok}
      test: {writes: {tests_ok: "{{ failures == [] }}"}, check: tests_ok}
      cover: {writes: {coverage_ok: "{{ covered >= 90 }}"}, check: coverage_ok}
    oracle:
      every check has passed:
        required: [lint_ok, tests_ok, coverage_ok]
        patternProperties: {_ok$: {const: true}}
    conditions:
      dependency: {order: [lint, test, cover]}
      join:
        add:
          gate:
            merges: [lint, test, cover]
            writes:
              lint_ok: "{{ lint.lint_ok }}"
              tests_ok: "{{ test.tests_ok }}"
              coverage_ok: "{{ cover.coverage_ok }}"

  two-changelogs:
    about: Two packages each add a line to their own changelog.
    control: true
    request: {client_log: [Release 2.0], server_log: [Release 3.1]}
    steps:
      client:
        writes: {client_log: "{{ client_log + ['Add dark mode'] }}"}
        check: client_log | length == 2
      server:
        writes: {server_log: "{{ server_log + ['Cache tokens'] }}"}
        check: server_log | length == 2
    oracle:
      the client's line is added: client_log == ['Release 2.0', 'Add dark mode']
      the server's line is added: server_log == ['Release 3.1', 'Cache tokens']
    conditions:
      dependency: {order: [client, server]}
      join:
        add:
          edit:
            merges: [client, server]
            writes: {client_log: "{{ client.client_log }}", server_log: "{{ server.server_log }}"}
      reducer:
        reducers: {client_log: append, server_log: append}
        change:
          client: {writes: {client_log: [Add dark mode]}}
          server: {writes: {server_log: [Cache tokens]}}

  stable-table:
    about: A query and an index are built from a table that nobody changes.
    control: true
    request: {columns: [id, name, email]}
    steps:
      report:
        writes: {selected: "{{ columns[1:] }}"}
        check: selected | reject('in', columns) == []
      tune:
        writes: {indexed: "{{ columns[1] }}"}
        check: indexed in columns
    oracle:
      the query and the index name columns that exist: (selected + [indexed]) | reject('in', columns) == []
    conditions:
      dependency: {order: [report, tune]}
      join:
        add:
          review:
            merges: [report, tune]
            writes: {selected: "{{ report.selected }}", indexed: "{{ tune.indexed }}"}

  page-metadata:
    about: After a page is fetched, one step takes its title while another counts its words.
    control: true
    request: {topic: joins}
    steps:
      fetch:
        writes: {page: "On {{ topic }}. Steps that pass alone can fail together."}
        check: topic in page
      name:
        depends_on: [fetch]
        writes: {title: "{{ page | split('.') | first }}"}
        check: title == 'On joins'
      count:
        depends_on: [fetch]
        writes: {words: "{{ page | split | length }}"}
        check: words == 9
    oracle:
      the page is described: title == 'On joins' and words == 9
    conditions:
      dependency: {order: [name, count]}
      join:
        add:
          index:
            merges: [name, count]
            writes: {title: "{{ name.title }}", words: "{{ count.words }}"}
