// Passkeys and the other steps that a form takes before the browser sends it.
"use strict";

const toBytes = (text) => Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
const toText = (buffer) =>
  btoa(String.fromCharCode(...new Uint8Array(buffer))).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

async function ask(address, options = {}) {
  const response = await fetch(address, { ...options, headers: { "X-Requested-With": "console" } }).catch(() => null);
  if (response?.ok) return response;
  const answer = await response?.json().catch(() => null);
  const problem = answer?.problem ?? "The gateway cannot be reached. Check the connection, and try again.";
  throw Object.assign(new Error(problem), { status: response?.status });
}

const post = async (address, fields) => (await ask(address, { method: "POST", body: fields })).json();
const descriptors = (ids) => ids.map((id) => ({ type: "public-key", id: toBytes(id) }));

async function usePasskey(verb, publicKey, parts) {
  if (!window.PublicKeyCredential) throw new Error("This browser has no passkeys. Open the page in another.");
  const credential = await navigator.credentials[verb]({ publicKey: { ...publicKey, timeout: 120_000 } });
  const response = Object.fromEntries(parts.map((part) => [part, toText(credential.response[part])]));
  return JSON.stringify({ id: credential.id, rawId: credential.id, type: credential.type, response });
}

function sign({ challenge, passkeys }) {
  const options = { challenge: toBytes(challenge), allowCredentials: descriptors(passkeys), userVerification: "required" };
  return usePasskey("get", options, ["clientDataJSON", "authenticatorData", "signature"]);
}

const signForm = async (address, fields) =>
  sign(await post(`/passkeys/challenge?for=${encodeURIComponent(address)}`, fields));

// By the form's attribute: each gives the fields to add, or nothing if the form can go as it is.
const steps = {
  presence: (form, fields, button) => {
    if (!("passkey" in document.body.dataset)) return null;
    const target = new URL(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", location);
    return signForm(target.pathname + target.search, fields).then((signature) => ({ signature }));
  },

  signIn: async () => ({ signature: await sign(await post("/sign-in/challenge")) }),

  enrol: async (form, fields) => {
    if (form.dataset.enrol === "passkey") fields.set("signature", await signForm("/passkeys/options", fields));
    const { challenge, passkeys, user, algorithms } = await post("/passkeys/options", fields);
    const options = {
      challenge: toBytes(challenge),
      rp: { name: "mac-gateway" },
      user: { id: toBytes(user.id), name: user.name, displayName: user.name },
      pubKeyCredParams: algorithms.map((alg) => ({ type: "public-key", alg })),
      excludeCredentials: descriptors(passkeys),
      authenticatorSelection: { residentKey: "required", requireResidentKey: true, userVerification: "required" },
    };
    return { credential: await usePasskey("create", options, ["clientDataJSON", "attestationObject"]) };
  },

  subscribe: async (form) => {
    if (!window.PushManager) {
      throw new Error("This browser cannot be notified. On an iPhone, choose Share, then Add to Home Screen, and open that.");
    }
    if ((await Notification.requestPermission()) !== "granted") {
      throw new Error("Notifications are blocked. Allow them for this site in the browser’s settings.");
    }
    await navigator.serviceWorker.register("/service-worker.js");
    const { pushManager } = await navigator.serviceWorker.ready;
    const { key } = await (await ask("/push/key")).json();
    const earlier = await pushManager.getSubscription();
    if (earlier && toText(earlier.options.applicationServerKey) !== key) await earlier.unsubscribe();
    const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: toBytes(key) });
    return { endpoint: made.endpoint, ...made.toJSON().keys };
  },
};

const PROBLEMS = {
  NotAllowedError: "No passkey was used, so nothing was changed.",
  InvalidStateError: "This device already has a passkey for the gateway.",
  SecurityError: "A passkey needs a host name. Open the console at localhost or at its public name.",
};
const problem = document.getElementById("problem");
let prepared = null;

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  const step = Object.keys(steps).find((name) => name in form.dataset);
  if (form === prepared) return;
  if (form.ariaBusy === "true" || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  const work = step && steps[step](form, new URLSearchParams(new FormData(form, submitter)), submitter);
  if (!work) return;
  event.preventDefault();
  form.ariaBusy = "true";
  problem.textContent = "";
  try {
    const inputs = Object.entries(await work).map(([name, value]) =>
      Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    form.append(...inputs);
    prepared = form;
    form.requestSubmit(submitter);
    inputs.forEach((input) => input.remove());
  } catch (error) {
    problem.textContent = PROBLEMS[error.name] ?? error.message;
  } finally {
    prepared = form.ariaBusy = null;
  }
});

problem.addEventListener("click", () => (problem.textContent = ""));

for (const button of document.querySelectorAll("[data-back]")) {
  button.hidden = history.length < 2;
  button.addEventListener("click", () => history.back());
}

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copy).textContent);
    button.textContent = "Copied";
  });
}

const underWay = document.querySelector("[data-reload-after]");
if (underWay) {
  ask(underWay.dataset.reloadAfter).then(() => location.reload(), (error) => (problem.textContent = error.message));
}

const presets = document.querySelectorAll(".presets a");
const tiers = [...document.querySelectorAll(".presets + form [name=scope]")];

function markPreset() {
  const ticked = tiers.filter((box) => box.checked).map((box) => box.value).sort().join(" ");
  for (const preset of presets) preset.ariaCurrent = preset.dataset.tiers === ticked ? "true" : null;
}

for (const box of tiers) box.addEventListener("change", markPreset);
for (const preset of presets) {
  preset.addEventListener("click", (event) => {
    event.preventDefault();
    for (const box of tiers) box.checked = preset.dataset.tiers.split(" ").includes(box.value);
    markPreset();
  });
}

const signIn = document.querySelector("[data-sign-in]");
if (signIn) {
  addEventListener("focus", async () => {
    const { signedIn } = await (await ask("/sign-in/state")).json();
    if (signedIn && !signIn.ariaBusy) location.replace(`/sign-in?next=${encodeURIComponent(signIn.elements.next.value)}`);
  });
}
