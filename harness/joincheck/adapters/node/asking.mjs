// The caller's side of a pause: puts an engine's questions to the world, each of them once.

export const ANSWERS = "(answers)";

export const questionName = (step, number) => `${step}?${number}`;

/** A question is `{ key, name }`, where `key` is whatever the engine tells it apart by. */
export class Questions {
  #world;
  #open = new Map();

  constructor(world) {
    this.#world = world;
  }

  /** Those that have been put, and that `answers` has not given yet. */
  get unanswered() {
    return [...this.#open.values()];
  }

  /** Waits until one of these has an answer, and gives up to `most` of them, each with its own. */
  async answers(pending, most = Infinity) {
    const waiting = [...new Set(pending.map((question) => this.#ask(question)))];
    await Promise.race(waiting.map(({ arrival }) => arrival));
    const answered = waiting.filter((each) => "answer" in each).slice(0, most);
    for (const { id } of answered) this.#open.delete(id);
    return answered;
  }

  #ask({ key, name }) {
    const id = JSON.stringify([key, name]);
    if (!this.#open.has(id)) {
      const question = { id, key, name };
      const keep = ({ answer }) => (question.answer = answer);
      question.arrival = this.#world.call(name, {}).then(keep);
      this.#open.set(id, question);
    }
    return this.#open.get(id);
  }
}
