// Calls to the server, and the browser's own copy of work that the server does not have yet.

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function checked(response) {
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(response.status, problem.detail ?? response.statusText);
}

export async function call(method, path, body, signal) {
  const sending = method !== "GET" && { headers: { "content-type": "application/json" }, body: JSON.stringify(body ?? {}) };
  const response = await checked(await fetch(`/api/${path}`, { method, signal, ...sending }));
  return response.status === 204 ? null : response.json();
}

// Tries until the server says yes or no. Every call made this way is safe to repeat.
export async function insist(method, path, body, onTrouble) {
  for (let wait = 500; ; wait = Math.min(2 * wait, 8000)) {
    try {
      return await call(method, path, body, AbortSignal.timeout(20000));
    } catch (error) {
      if (error instanceof Refusal && error.status < 500 && ![408, 429].includes(error.status)) throw error;
      onTrouble();
    }
    await new Promise((resume) => {
      setTimeout(resume, wait * (0.5 + Math.random()));
      addEventListener("online", resume, { once: true });
    });
  }
}

// Storage may be full or forbidden. The page still works then, and warns before it is closed with work unsent.
export class Shelf {
  constructor(name) {
    this.prefix = `crowdspan:${name}:`;
  }

  get(key) {
    return quietly(() => JSON.parse(localStorage.getItem(this.prefix + key)));
  }

  put(key, value) {
    quietly(() => localStorage.setItem(this.prefix + key, JSON.stringify(value)));
  }

  drop(key) {
    quietly(() => localStorage.removeItem(this.prefix + key));
  }

  keys() {
    const own = (quietly(() => Object.keys(localStorage)) ?? []).filter((key) => key.startsWith(this.prefix));
    return own.map((key) => key.slice(this.prefix.length));
  }
}

function quietly(action) {
  try {
    return action();
  } catch {
    return null;
  }
}

export const preferences = new Shelf("preferences");
