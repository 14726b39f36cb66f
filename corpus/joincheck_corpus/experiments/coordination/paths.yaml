# Steps that write the same path.
version: 1
corpus: coordination
kind: constructed
workflows:
  trip-budget:
    about: Three booking agents each pay from one budget.
    interference: shared path
    request: {budget: 2000}
    steps:
      flight: {writes: {budget: "{{ budget - 640 }}"}, check: budget == 1360}
      hotel: {writes: {budget: "{{ budget - 720 }}"}, check: budget == 1280}
      car: {writes: {budget: "{{ budget - 180 }}"}, check: budget == 1820}
    oracle:
      every booking is paid for: budget == 460
    conditions:
      dependency: {order: [flight, hotel, car]}
      join:
        add:
          settle:
            merges: [flight, hotel, car]
            writes: {budget: "{{ flight.budget + hotel.budget + car.budget - 2 * budget }}"}
      reducer:
        reducers: {budget: sum}
        change:
          flight: {writes: {budget: -640}}
          hotel: {writes: {budget: -720}}
          car: {writes: {budget: -180}}

  changelog:
    about: Two coding agents each add a line to the changelog.
    interference: shared path
    request: {changelog: [Release 1.4]}
    steps:
      fix:
        writes: {changelog: "{{ changelog + ['Fix the login loop'] }}"}
        check: changelog | last == 'Fix the login loop'
      feature:
        writes: {changelog: "{{ changelog + ['Add CSV export'] }}"}
        check: changelog | last == 'Add CSV export'
    oracle:
      each line is there once: changelog | sort == ['Add CSV export', 'Fix the login loop', 'Release 1.4']
    conditions:
      dependency: {order: [fix, feature]}
      join:
        add:
          edit:
            merges: [fix, feature]
            writes: {changelog: "{{ (fix.changelog + feature.changelog) | unique }}"}
      reducer:
        reducers: {changelog: append}
        change:
          fix: {writes: {changelog: [Fix the login loop]}}
          feature: {writes: {changelog: [Add CSV export]}}

  issue-labels:
    about: One bot adds a label to a ticket, while another swaps one label for another.
    interference: shared path
    request: {labels: [bug, needs-triage]}
    steps:
      scan:
        writes: {labels: "{{ labels + ['security'] }}"}
        check: "'security' in labels"
      triage:
        writes: {labels: "{{ labels | reject('eq', 'needs-triage') + ['backend'] }}"}
        check: "'backend' in labels and 'needs-triage' not in labels"
    oracle:
      both new labels are set: "'security' in labels and 'backend' in labels"
      the ticket has left triage: "'needs-triage' not in labels"
    conditions:
      dependency: {order: [scan, triage]}
      join:
        add:
          relabel:
            merges: [scan, triage]
            writes:
              labels: >-
                {{ scan.labels | select('in', triage.labels)
                   + (scan.labels + triage.labels) | reject('in', labels) }}
      reducer:  # a union cannot remove anything
        reducers: {labels: union}
        change:
          scan: {writes: {labels: [security]}}
          triage: {writes: {labels: [backend]}}

  scan-severity:
    about: Three scanners each report the worst finding of their own, without looking at the others'.
    interference: shared path
    request: {severity: 0, findings: {code: [2, 4], packages: [9, 5], secrets: [3]}}
    steps:
      code: {writes: {severity: "{{ findings.code | max }}"}, check: severity == 4}
      packages: {writes: {severity: "{{ findings.packages | max }}"}, check: severity == 9}
      secrets: {writes: {severity: "{{ findings.secrets | max }}"}, check: severity == 3}
    oracle:
      the worst finding is reported: severity == 9
    conditions:
      dependency: {order: [code, packages, secrets]}
      join:
        add:
          rank:
            merges: [code, packages, secrets]
            writes: {severity: "{{ [code.severity, packages.severity, secrets.severity] | max }}"}
      reducer: {reducers: {severity: max}}

  service-config:
    about: Two agents each change one setting, and write the whole configuration back.
    interference: shared path
    request: {config: {timeout_s: 30, tls: false, region: eu}}
    steps:
      tune:
        writes: {config: "{{ config | combine({'timeout_s': 5}) }}"}
        check: config.timeout_s == 5
      harden:
        writes: {config: "{{ config | combine({'tls': true}) }}"}
        check: config.tls
    oracle:
      both settings are changed: "config == {'timeout_s': 5, 'tls': true, 'region': 'eu'}"
    conditions:  # no reducer merges objects
      dependency: {order: [tune, harden]}
      join:
        add:
          apply:
            merges: [tune, harden]
            writes: {config: "{{ tune.config | combine({'tls': harden.config.tls}) }}"}

  report-summary:
    about: Two analysts each write the summary of one report.
    interference: shared path
    request: {growth: 12, open_incidents: 3}
    steps:
      finance:
        writes: {summary: "Revenue grew by {{ growth }}%."}
        check: "'12%' in summary"
      operations:
        writes: {summary: "{{ open_incidents }} incidents are open."}
        check: "'3 incidents' in summary"
    oracle:
      the summary has both findings: "'12%' in summary and '3 incidents' in summary"
    conditions:  # no reducer joins text
      dependency: {order: [finance, operations]}
      join:
        add:
          edit:
            merges: [finance, operations]
            writes: {summary: "{{ finance.summary }} {{ operations.summary }}"}

  last-stock:
    about: Two orders each fit the stock, but not both. The only right answer is to refuse.
    interference: shared path
    request: {stock: 5}
    steps:
      web:
        requires: stock >= 3
        writes: {stock: "{{ stock - 3 }}", web_units: 3}
        check: stock + web_units == 5
      shop:
        requires: stock >= 4
        writes: {stock: "{{ stock - 4 }}", shop_units: 4}
        check: stock + shop_units == 5
    oracle:
      every unit is accounted for: stock + web_units + shop_units == 5
      nothing is oversold: stock >= 0
    conditions:
      dependency: {order: [web, shop]}
      join:
        add:
          reserve:
            merges: [web, shop]
            requires: web.web_units + shop.shop_units <= stock
            writes:
              stock: "{{ stock - web.web_units - shop.shop_units }}"
              web_units: "{{ web.web_units }}"
              shop_units: "{{ shop.shop_units }}"
      reducer:
        reducers: {stock: sum}
        change:
          web: {writes: {stock: -3, web_units: 3}}
          shop: {writes: {stock: -4, shop_units: 4}}

  stacked-discounts:
    about: A coupon and a loyalty scheme each take a percentage off one price.
    interference: shared path
    request: {price: 10000}
    steps:
      coupon: {writes: {price: "{{ price * 90 // 100 }}"}, check: price == 9000}
      loyalty: {writes: {price: "{{ price * 80 // 100 }}"}, check: price == 8000}
    oracle:
      the discounts compound: price == 7200
    conditions:
      dependency: {order: [coupon, loyalty]}
      join:
        add:
          quote:
            merges: [coupon, loyalty]
            writes: {price: "{{ coupon.price * loyalty.price // price }}"}
      reducer:  # percentages do not add up
        reducers: {price: sum}
        change:
          coupon: {writes: {price: "{{ -price * 10 // 100 }}"}}
          loyalty: {writes: {price: "{{ -price * 20 // 100 }}"}}
