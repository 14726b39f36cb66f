# Steps that each keep a rule about the whole state, and break it together.
version: 1
corpus: coordination
kind: constructed
workflows:
  memory-quota:
    about: Two autoscalers each grow a service into the memory that is free.
    interference: invariant
    request: {quota_gb: 16, api_gb: 4, worker_gb: 4}
    steps:
      api:
        writes: {api_gb: "{{ [10, quota_gb - worker_gb] | min }}"}
        check: api_gb > 4 and api_gb + worker_gb <= quota_gb
      worker:
        writes: {worker_gb: "{{ [10, quota_gb - api_gb] | min }}"}
        check: worker_gb > 4 and api_gb + worker_gb <= quota_gb
    oracle:
      both services grow: api_gb > 4 and worker_gb > 4
      the quota is kept: api_gb + worker_gb <= quota_gb
    conditions:
      dependency: {order: [api, worker]}
      join:
        add:
          share:
            merges: [api, worker]
            writes:
              api_gb: "{{ api.api_gb * quota_gb // (api.api_gb + worker.worker_gb) }}"
              worker_gb: "{{ worker.worker_gb * quota_gb // (api.api_gb + worker.worker_gb) }}"

  on-call:
    about: Two engineers each go off call, provided that the other is still on.
    interference: invariant
    request: {ana_on_call: true, ben_on_call: true}
    steps:
      ana: {writes: {ana_on_call: "{{ not ben_on_call }}"}, check: ben_on_call and not ana_on_call}
      ben: {writes: {ben_on_call: "{{ not ana_on_call }}"}, check: ana_on_call and not ben_on_call}
    oracle:
      someone is on call: ana_on_call or ben_on_call
    conditions:
      dependency: {order: [ana, ben]}
      join:
        add:
          approve:
            merges: [ana, ben]
            writes:
              ana_on_call: "{{ ana.ana_on_call }}"
              ben_on_call: "{{ ben.ben_on_call or not ana.ana_on_call }}"

  free-port:
    about: Three services each take the first port that no other service has.
    interference: invariant
    request: {pool: [8000, 8001, 8002, 8003], web_port: null, admin_port: null, metrics_port: null}
    steps:
      web:
        writes: {web_port: "{{ pool | reject('in', [admin_port, metrics_port]) | first }}"}
        check: web_port in pool
      admin:
        writes: {admin_port: "{{ pool | reject('in', [web_port, metrics_port]) | first }}"}
        check: admin_port in pool
      metrics:
        writes: {metrics_port: "{{ pool | reject('in', [web_port, admin_port]) | first }}"}
        check: metrics_port in pool
    oracle:
      each service has a port of its own: pool | select('in', [web_port, admin_port, metrics_port]) | length == 3
    conditions:
      dependency: {order: [web, admin, metrics]}
      join:  # to choose again would be to redo the steps
        add:
          deploy:
            merges: [web, admin, metrics]
            requires: "[web.web_port, admin.admin_port, metrics.metrics_port] | unique | length == 3"
            writes:
              web_port: "{{ web.web_port }}"
              admin_port: "{{ admin.admin_port }}"
              metrics_port: "{{ metrics.metrics_port }}"

  unused-package:
    about: A clean-up removes the packages that nothing imports, while a feature starts to import one.
    interference: invariant
    request: {packages: [httpx, pillow, six], imports: [httpx]}
    steps:
      prune:
        writes: {packages: "{{ packages | select('in', imports) }}"}
        check: packages == imports
      thumbnails:
        writes: {imports: "{{ imports + ['pillow'] }}"}
        check: imports | reject('in', packages) == []
    oracle:
      the packages are those that are imported: packages | sort == imports | sort
    conditions:
      dependency: {order: [prune, thumbnails]}  # the other order would work
      join:
        add:
          lock:
            merges: [prune, thumbnails]
            writes:
              imports: "{{ thumbnails.imports }}"
              packages: "{{ (prune.packages + packages | select('in', thumbnails.imports)) | unique }}"

  context-window:
    about: Retrieval and memory each fill a part of one prompt, up to a limit of their own.
    interference: invariant
    request: {window: 8000, passages: [2500, 2000, 1800], turns: [1500, 1400, 1300]}
    steps:
      retrieve: {writes: {retrieved: "{{ passages[:2] }}"}, check: retrieved | sum <= window}
      recall: {writes: {recalled: "{{ turns[-3:] }}"}, check: recalled | sum <= window}
    oracle:
      the prompt has passages and history: retrieved and recalled
      the prompt fits the window: (retrieved + recalled) | sum <= window
    conditions:
      dependency: {order: [retrieve, recall]}
      join:
        add:
          assemble:
            merges: [retrieve, recall]
            writes:
              retrieved: "{{ retrieve.retrieved }}"
              recalled: >-
                {{ recall.recalled[1:] if (retrieve.retrieved + recall.recalled) | sum > window
                   else recall.recalled }}

  invoice-total:
    about: Two steps each add a charge to an invoice, and bring its total up to date.
    interference: invariant
    request: {goods: 120, delivery: 0, wrapping: 0, total: 120}
    steps:
      ship:
        writes: {delivery: 15, total: "{{ goods + 15 + wrapping }}"}
        check: &adds-up total == goods + delivery + wrapping
      wrap:
        writes: {wrapping: 4, total: "{{ goods + delivery + 4 }}"}
        check: *adds-up
    oracle:
      both charges are made: delivery == 15 and wrapping == 4
      the total is the sum of the charges: *adds-up
    conditions:
      dependency: {order: [ship, wrap]}
      join:
        add:
          bill:
            merges: [ship, wrap]
            writes:
              delivery: "{{ ship.delivery }}"
              wrapping: "{{ wrap.wrapping }}"
              total: "{{ goods + ship.delivery + wrap.wrapping }}"
      reducer:
        reducers: {total: sum}
        change:
          ship: {writes: {delivery: 15, total: 15}}
          wrap: {writes: {wrapping: 4, total: 4}}

  signed-bundle:
    about: After a build, one step minifies the bundle while another signs it.
    interference: invariant
    request: {source: let total = price * count}
    steps:
      build:
        writes: {bundle: "{{ source }} ;"}
        check: source in bundle
      minify:
        depends_on: [build]
        writes: {bundle: "{{ bundle | replace(' = ', '=') | replace(' * ', '*') }}"}
        check: bundle | length < source | length
      sign:
        depends_on: [build]
        writes: {signature: {signer: ci, length: "{{ bundle | length }}"}}
        check: signature.length == bundle | length
    oracle:
      the bundle is minified: bundle | length < source | length
      the signature is that of the bundle: signature.length == bundle | length
    conditions:
      dependency: {order: [minify, sign]}
      join:  # it can verify a signature, but cannot sign
        add:
          verify:
            merges: [minify, sign]
            requires: sign.signature.length == minify.bundle | length
            writes: {bundle: "{{ minify.bundle }}", signature: "{{ sign.signature }}"}

  licence-mix:
    about: Two agents each pick an allowed library. That the two licences clash is nowhere in the state.
    interference: invariant
    request: {allowed: [MIT, Apache-2.0, GPL-2.0-only]}
    steps:
      storage: {writes: {storage_licence: GPL-2.0-only}, check: storage_licence in allowed}
      search: {writes: {search_licence: Apache-2.0}, check: search_licence in allowed}
    oracle:
      the licences can be combined: "[storage_licence, search_licence] | sort != ['Apache-2.0', 'GPL-2.0-only']"
    conditions:
      dependency: {order: [storage, search]}
      join:
        add:
          audit:
            merges: [storage, search]
            requires: storage.storage_licence in allowed and search.search_licence in allowed
            writes:
              storage_licence: "{{ storage.storage_licence }}"
              search_licence: "{{ search.search_licence }}"
