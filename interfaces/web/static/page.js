// Elements and requests. Text only ever enters the page as text nodes.

export const $ = (id) => document.getElementById(id);

export function h(tag, properties, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(properties ?? {})) {
    if (name.startsWith("on")) element[name] = attempt(value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function quiet(text, about, onclick) {
  return h("button", { type: "button", class: "quiet", "aria-label": `${text}: ${about}`, onclick }, text);
}

export function fail(message) {
  $("error").append(`${message}\n`);
  $("error").hidden = false;
  $("error").scrollIntoView({ block: "nearest" });
}

export function clearMessages() {
  $("error").hidden = true;
  $("error").textContent = $("told").textContent = "";
}

export const attempt = (work) => async (...given) => {
  try {
    await work(...given);
  } catch (error) {
    if (error.name !== "AbortError") fail(error.message);
  }
};

async function request(method, path, body, settings) {
  const sent = body instanceof Blob || body === undefined ? body : JSON.stringify(body);
  const response = await fetch(`api/${path}`, { method, body: sent, ...settings }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server can't be reached. Start it again with: rhetograph serve");
  });
  if (response.ok) return response;
  const told = await response.json().catch(() => ({}));
  throw new Error(told.error ?? `The server answered with HTTP ${response.status}.`);
}

export const api = async (...given) => (await request(...given)).json();

export function upload(path, file, signal) {
  if (file.size > 20e6) throw new Error("It is larger than 20 MB, which is the limit.");
  return api("POST", `${path}?name=${encodeURIComponent(file.name)}`, file, { signal });
}

export async function* events(path, body, signal) {
  const response = await request("POST", path, body, { signal, headers: { Accept: "application/x-ndjson" } });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

let running = null;

export const cancel = () => running?.abort();

export function progress(text, done, of) {
  const bar = $("busy").querySelector("progress");
  $("doing").textContent = text;
  if (of) bar.value = done / of;
  else bar.removeAttribute("value");
}

export async function busy(work) {
  cancel();
  clearMessages();
  const own = (running = new AbortController());
  $("busy").hidden = false;
  try {
    return await work(own.signal);
  } finally {
    if (running === own) $("busy").hidden = true;
  }
}
