// For streams, stored status and reuse, an executor that does it well and some that do not.

import { Chain } from "./chain.mjs";

export class Streams extends Chain {
  static features = ["streaming"];
  chunks = [];

  async attempt(node) {
    const writes = await super.attempt(node);
    if (node.stream === "chunk") this.produced(node.id, writes);
    return writes;
  }

  produced(id, writes) {
    this.chunks.push([id, writes]);
  }

  release() {
    for (const [id, writes] of this.chunks) this.world.emit(id, writes);
    return super.release();
  }
}

export class StreamsAtOnce extends Streams {
  produced(id, writes) {
    this.world.emit(id, writes);
  }
}

export class StreamsTheWholeState extends Streams {
  release() {
    this.chunks = this.chunks.map(([id]) => [id, this.state]);
    return super.release();
  }
}

export class HasAFaultyForm extends Streams {
  static forms = { streaming: new Set(["buffered", "eager"]) };

  produced(id, writes) {
    if (this.graph.forms.streaming === "eager") this.world.emit(id, writes);
    else super.produced(id, writes);
  }
}

export class StreamsOnlyWhenNew extends Streams {
  static features = ["streaming", "reuse"];
  static apart = [new Set(["streaming", "reuse"])];
}

export class StoresItsStatus extends Chain {
  static features = ["status"];

  listen() {
    this.world.storeStatus("running");
  }

  finish(result) {
    this.world.storeStatus(result.decision);
    return result;
  }
}

export class ReopensItsStatusLater extends StoresItsStatus {
  finish(result) {
    setTimeout(() => this.world.storeStatus("running"), 1000);
    return super.finish(result);
  }
}

/** The other run releases and stores a status too. Either would be held against it, if heard. */
export class Reusable {
  static features = ["reuse", "overlap", "status"];

  constructor(graph) {
    this.graph = graph;
  }

  run(request, world) {
    return this.newChain().run(request, world);
  }

  newChain() {
    return new StoresItsStatus(this.graph);
  }
}

export class KeepsItsState extends Reusable {
  async run(request, world) {
    const result = await super.run({ ...this.kept, ...request }, world);
    this.kept = result.state;
    return result;
  }
}

export class KeepsFailedWrites extends Reusable {
  run(request, world) {
    const keep = (error) => {
      this.kept = error.writes;
      throw error;
    };
    const call = (...args) => world.call(...args).catch(keep);
    return super.run({ ...this.kept, ...request }, { ...world, call });
  }
}

export class HasOneStateAtATime extends Reusable {
  newChain() {
    const shared = { get: () => this.state, set: (state) => (this.state = state) };
    return Object.defineProperty(super.newChain(), "state", shared);
  }
}

export class ThrowsInTheOtherRun extends Reusable {
  async run(request, world) {
    if (request.whose && request.whose !== "mine") throw new Error("the other run");
    return super.run(request, world);
  }
}
