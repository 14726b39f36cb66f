// A node may not share its name with a key, and LangGraph reserves ":" and "|".

export const RELEASE = "(release)";

/** `role` is one word: "step" for a node of the graph, and others for the plumbing around it. */
export const nameOf = (id, role = "step") => `${role} ${encodeURIComponent(id)}`;

export const idOf = (name) => decodeURIComponent(name.slice(name.indexOf(" ") + 1));
