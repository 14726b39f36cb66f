# Steps that rely on one definition, which at least one of them changes.
version: 1
corpus: coordination
kind: constructed
workflows:
  renamed-column:
    about: A migration renames a column, while a query and an index are built from the table.
    interference: shared schema
    request: {columns: [id, name, email]}
    steps:
      migrate:
        writes: {columns: "{{ columns | map('replace', 'name', 'full_name') }}"}
        check: "'full_name' in columns"
      report:
        writes: {selected: "{{ columns[1:] }}"}
        check: selected | reject('in', columns) == []
      tune:
        writes: {indexed: "{{ columns[1] }}"}
        check: indexed in columns
    oracle:
      the column is renamed: "'full_name' in columns"
      the query and the index name columns that exist: (selected + [indexed]) | reject('in', columns) == []
    conditions:
      dependency: {order: [migrate, report, tune]}
      join:
        add:
          rewrite:
            merges: [migrate, report, tune]
            writes:
              columns: "{{ migrate.columns }}"
              selected: "{{ report.selected | map('replace', columns[1], migrate.columns[1]) }}"
              indexed: "{{ tune.indexed | replace(columns[1], migrate.columns[1]) }}"

  dollars-to-cents:
    about: Prices move from dollars to cents, while a fee is added in dollars. A number has no unit.
    interference: shared schema
    request: {unit: dollars, price: 40}
    steps:
      convert:
        writes: {unit: cents, price: "{{ price * 100 }}"}
        check: unit == 'cents' and price == 4000
      shipping:
        writes: {fee: 5}
        check: price + fee == 45
    oracle:
      the total is 45 dollars: unit == 'cents' and price + fee == 4500
    conditions:
      dependency: {order: [convert, shipping]}
      join:
        add:
          publish:
            merges: [convert, shipping]
            writes: {unit: "{{ convert.unit }}", price: "{{ convert.price }}", fee: "{{ shipping.fee }}"}

  helper-signature:
    about: A refactoring gives a helper another parameter, while a feature adds a call to it.
    interference: shared schema
    request: {parameters: [amount]}
    steps:
      refactor:
        writes: {parameters: "{{ parameters + ['currency'] }}"}
        check: parameters == ['amount', 'currency']
      feature:
        writes: {call: "format_price({{ parameters | join(', ') }})"}
        check: call | split(',') | length == parameters | length
    oracle:
      the helper takes a currency: "'currency' in parameters"
      the call passes every argument: call | split(',') | length == parameters | length
    conditions:
      dependency: {order: [refactor, feature]}
      join:  # it can count the arguments, but cannot make one up
        add:
          build:
            merges: [refactor, feature]
            requires: feature.call | split(',') | length == refactor.parameters | length
            writes: {parameters: "{{ refactor.parameters }}", call: "{{ feature.call }}"}

  required-field:
    about: A field becomes required, while a fixture is written from memory without it.
    interference: shared schema
    request: {required: [id]}
    steps:
      tighten:
        writes: {required: "{{ required + ['email'] }}"}
        check: "'email' in required"
      seed:
        writes: {fixture: {id: 7, name: Ada}}
        check: required | reject('in', fixture) == []
    oracle:
      an email is required: "'email' in required"
      the fixture has every required field: required | reject('in', fixture) == []
    conditions:
      dependency: {order: [tighten, seed]}
      join:
        add:
          validate:
            merges: [tighten, seed]
            requires: tighten.required | reject('in', seed.fixture) == []
            writes: {required: "{{ tighten.required }}", fixture: "{{ seed.fixture }}"}

  renamed-status:
    about: A status gets a new name, while an alert is written against the old one.
    interference: shared schema
    request: {statuses: [open, closed]}
    steps:
      rename:
        writes: {statuses: [active, closed], renamed: {open: active}}
        check: statuses | first == renamed.open
      monitor:
        writes: {alert: {status: open, older_than_days: 7}}
        check: alert.status in statuses
    oracle:
      the alert watches the renamed status: alert.status == 'active' and alert.status in statuses
    conditions:
      dependency: {order: [rename, monitor]}
      join:
        add:
          upgrade:
            merges: [rename, monitor]
            writes:
              statuses: "{{ rename.statuses }}"
              alert: "{{ monitor.alert | combine({'status': rename.renamed[monitor.alert.status]}) }}"

  message-tags:
    about: Two teams each add a field to one wire message, under the next free tag.
    interference: shared schema
    request: {fields: [{name: id, tag: 1}]}
    steps:
      billing:
        writes: {fields: "{{ fields + [{'name': 'plan', 'tag': (fields | last).tag + 1}] }}"}
        check: "fields | last == {'name': 'plan', 'tag': 2}"
      growth:
        writes: {fields: "{{ fields + [{'name': 'referrer', 'tag': (fields | last).tag + 1}] }}"}
        check: "fields | last == {'name': 'referrer', 'tag': 2}"
    oracle:
      both fields are added: fields | map(attribute='name') | sort == ['id', 'plan', 'referrer']
      no tag is used twice: fields | unique(attribute='tag') | length == fields | length
    conditions:
      dependency: {order: [billing, growth]}
      join:
        add:
          renumber:
            merges: [billing, growth]
            writes:
              fields: >-
                {{ billing.fields
                   + [growth.fields | last | combine({'tag': (billing.fields | last).tag + 1})] }}
      reducer:
        reducers: {fields: append}
        change:
          billing: {writes: {fields: [{name: plan, tag: "{{ (fields | last).tag + 1 }}"}]}}
          growth: {writes: {fields: [{name: referrer, tag: "{{ (fields | last).tag + 1 }}"}]}}

  shifted-column:
    about: A chart takes a column by position, and a later step inserts a column before it.
    interference: shared schema
    request: {header: [date, total]}
    steps:
      chart:
        writes: {plotted: "{{ header | length - 1 }}"}
        check: header[plotted] == 'total'
      enrich:
        writes: {header: "{{ header[:1] + ['region'] + header[1:] }}"}
        check: "'region' in header"
    oracle:
      the region is exported: "'region' in header"
      the chart plots the total: header[plotted] == 'total'
    conditions:
      dependency: {order: [chart, enrich]}  # the other order would work
      join:
        add:
          realign:
            merges: [chart, enrich]
            writes:
              header: "{{ enrich.header }}"
              plotted: "{{ chart.plotted + enrich.header | length - header | length }}"

  api-scopes:
    about: Two endpoints each need a new scope in the one list that the API declares.
    interference: shared schema
    request: {scopes: [profile]}
    steps:
      orders:
        writes: {orders_scope: orders.read, scopes: "{{ scopes + ['orders.read'] }}"}
        check: orders_scope in scopes
      refunds:
        writes: {refunds_scope: refunds.write, scopes: "{{ scopes + ['refunds.write'] }}"}
        check: refunds_scope in scopes
    oracle:
      every scope in use is declared: "['profile', orders_scope, refunds_scope] | reject('in', scopes) == []"
    conditions:
      dependency: {order: [orders, refunds]}
      join:
        add:
          bundle:
            merges: [orders, refunds]
            writes:
              orders_scope: "{{ orders.orders_scope }}"
              refunds_scope: "{{ refunds.refunds_scope }}"
              scopes: "{{ (orders.scopes + refunds.scopes) | unique }}"
      reducer: {reducers: {scopes: union}}
