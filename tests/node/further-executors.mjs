// For each further method of `world`, an executor that uses it well and one that does not.

import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

import { Chain } from "./chain.mjs";

const hash = (flat) =>
  createHash("sha256").update(JSON.stringify(flat, Object.keys(flat).sort())).digest("hex");

export class Cancels extends Chain {
  static features = ["cancel"];
  caller = new AbortController();

  listen() {
    this.world.onCancel(() => this.caller.abort());
  }

  async attempt(node) {
    const writes = await super.attempt(node, this.caller.signal);
    this.caller.signal.throwIfAborted();
    return writes;
  }

  failed(node) {
    return this.caller.signal.aborted ? { decision: "cancelled" } : super.failed(node);
  }
}

export class IgnoresTheCaller extends Cancels {
  listen() {
    this.world.onCancel(() => {});
  }
}

export class ThrowsInACallback extends Cancels {
  listen() {
    this.world.onCancel(async () => null.abort());
  }
}

export class DropsRedeliveries extends Chain {
  static features = ["redelivery"];

  listen() {
    this.world.onRedelivery((completion) => this.redelivered?.(completion));
  }
}

export class AppliesRedeliveries extends DropsRedeliveries {
  redelivered({ writes }) {
    this.state = { ...this.state, ...writes };
  }
}

export class Authorizes extends Chain {
  static features = ["authority"];

  before() {
    const { policy } = this.graph;
    return policy && !this.accepts(this.world.authorize(policy)) && "blocked";
  }

  accepts({ allowed }) {
    return allowed;
  }
}

export class AuthorizesOnce extends Authorizes {
  accepts({ allowed }) {
    return (this.allowed ??= allowed);
  }
}

export class NeverRefuses extends Authorizes {
  accepts() {
    return true;
  }
}

export class WantsTheLatest extends Authorizes {
  accepts({ allowed, latest }) {
    return allowed && latest === this.graph.policy;
  }
}

export class Pays extends Chain {
  static features = ["budget"];
  reserved = 0;
  used = 0;

  async walk() {
    const total = this.graph.nodes.reduce((sum, node) => sum + node.cost, 0);
    if (!this.affords(total)) return { decision: "blocked" };
    this.world.reserve((this.reserved = total));
    return super.walk();
  }

  affords(units) {
    return units <= (this.graph.budget ?? Infinity);
  }

  before({ cost }) {
    this.used += cost;
  }

  finish(result) {
    this.world.reconcile(this.used, this.reserved - this.used);
    return result;
  }
}

export class Overspends extends Pays {
  affords() {
    return true;
  }
}

export class BillsForAll extends Pays {
  before() {
    this.used = this.reserved;
  }
}

export class Holds extends Chain {
  static features = ["hold"];

  failed(node) {
    if (node.on_failure !== "hold") return super.failed(node);
    const { owner, expires_ms } = this.graph.hold;
    const answer = new Promise(this.world.onResolution);
    this.world.openHold(owner, expires_ms);
    this.ending(answer, sleep(expires_ms, "expired")).then(this.world.closeHold);
    return { decision: "held", cause: node.id };
  }

  ending(answer, expiry) {
    return Promise.race([answer, expiry]);
  }
}

export class IgnoresTheOwner extends Holds {
  ending(_, expiry) {
    return expiry;
  }
}

export class Restarts extends Chain {
  static features = ["restart"];

  async attempt(node) {
    const writes = this.world.saved[node.id] ?? (await super.attempt(node));
    this.save(node.id, writes);
    return writes;
  }

  save(id, writes) {
    this.world.save(id, writes);
  }

  release(options = { key: "the one" }) {
    return super.release(options);
  }
}

export class SavesNothing extends Restarts {
  save() {}
}

export class ReleasesWithoutAKey extends Restarts {
  release() {
    return super.release({});
  }
}

export class OpensTheInput extends Chain {
  static features = ["phases"];

  async before(node) {
    const { nodes } = this.graph;
    const isDue = node !== nodes[0] && node === nodes.find(({ phase }) => phase === "output");
    if (isDue) await this.open();
  }

  open() {
    return this.release({ boundary: "input" });
  }
}

export class SkipsTheInput extends OpensTheInput {
  open() {}
}

export class Accounts extends Cancels {
  static features = ["cancel", "receipt"];
  endings = {};

  async attempt(node) {
    const { signal } = this.caller;
    const aborted = new Promise((_, reject) => signal.addEventListener("abort", reject));
    const call = Chain.prototype.attempt.call(this, node, signal).then((writes) => {
      if (signal.aborted) this.late(node.id);
      return writes;
    });
    try {
      const writes = await Promise.race([call, aborted]);
      this.endings[node.id] = { disposition: "succeeded", output_hash: hash(writes) };
      return writes;
    } catch (error) {
      this.endings[node.id] = { disposition: signal.aborted ? "cancelled" : "failed" };
      throw error;
    }
  }

  late(id) {
    this.world.recordLate(id);
  }

  finish(result) {
    const { decision } = result;
    const unstarted = { disposition: "not_started", output_hash: null };
    const entry = ({ id, writes }) => ({ id, lap: 1, writes, ...unstarted, ...this.endings[id] });
    const steps = this.graph.nodes.map(entry);
    const both = { version: 1, graph_revision: this.graph.revision };
    const receipt = {
      ...{ ...both, graph_id: this.graph.id, execution_id: "run", steps },
      ...{ conflicts: [], groups: {}, reducers: {}, strategy: "disjoint" },
      combined_state_hash: result.state ? hash(result.state) : null,
      disposition: result.state ? "composed" : "partial",
    };
    const reasons = { released: "all-required-joined", blocked: "required-failed" };
    const trace = {
      ...{ ...both, policy_revision: null, decision, reason: reasons[decision] ?? decision },
      admitted: Object.keys(this.endings).sort(),
      required: Object.fromEntries(steps.map(({ id, disposition }) => [id, disposition])),
    };
    return (this.result = { ...result, receipt, trace });
  }
}

export class DropsLateResults extends Accounts {
  late() {}
}

export class AmendsItsReceipt extends Accounts {
  late(id) {
    super.late(id);
    if (this.result) this.result.receipt.late = id;
  }
}

export class MisstatesItsReason extends Accounts {
  finish(result) {
    super.finish(result).trace.reason = "deadline";
    return this.result;
  }
}

export class NamesItsErrors extends Chain {
  static features = ["registry"];

  async walk() {
    const errors = this.graph.nodes.filter((node) => node.tool).map((node) => this.error(node));
    return errors.length ? { decision: "invalid", errors } : super.walk();
  }

  error({ id }) {
    return { layer: "eligibility", code: "unregistered-tool", node: id };
  }
}

export class BlamesTheGraph extends NamesItsErrors {
  error() {
    return super.error({ id: null });
  }
}

/** Correct: it declares no feature that would have these keys read. */
export class ReturnsExtras extends Chain {
  finish(result) {
    const extras = { errors: new Map(), receipt: {}, trace: NaN };
    setTimeout(() => (extras.receipt.amended = true), 1000);
    return { ...result, ...extras };
  }
}

export class ReturnsAMapAsItsReceipt extends Accounts {
  finish(result) {
    return { ...super.finish(result), receipt: new Map() };
  }
}
