// The view lives in the address, so that a link or a reload gives the same one.
const address = {
  values: new URLSearchParams(),
  listeners: [],

  get(name) {
    return this.values.get(name);
  },

  // A null value goes. A step is something that the Back button should undo.
  change(changes, { isStep = false } = {}) {
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) this.values.delete(name);
      else this.values.set(name, value);
    }
    try {
      history[isStep ? "pushState" : "replaceState"](null, "", `#${this.values}`);
    } catch {
      // A notebook's frame has no address of its own.
    }
    for (const listener of this.listeners) listener();
  },

  read() {
    this.values = new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");
    for (const listener of this.listeners) listener();
  },

  follow(listener) {
    this.listeners.push(listener);
    listener();
  },
};
address.read();
addEventListener("hashchange", () => address.read());
