// Runs one node at a time, which is enough for a chain. Subclasses fill in its hooks.

export class Chain {
  static features = [];

  constructor(graph) {
    this.graph = graph;
  }

  async run(request, world) {
    this.world = world;
    this.state = request;
    this.listen?.();
    return this.finish(await this.walk());
  }

  async walk() {
    for (const node of this.graph.nodes) {
      const refusal = await this.before?.(node);
      if (refusal) return { decision: refusal };
      try {
        const writes = await this.attempt(node);
        this.state = { ...this.state, ...writes };
      } catch {
        return this.failed(node);
      }
    }
    await this.release();
    return { decision: "released", state: this.state };
  }

  attempt({ id }, signal) {
    return this.world.call(id, structuredClone(this.state), { signal });
  }

  failed({ id }) {
    return { decision: "blocked", cause: id };
  }

  release(options) {
    return this.world.release(this.state, options);
  }

  finish(result) {
    return result;
  }
}
