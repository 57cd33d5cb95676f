// Keeps requests current. Nothing that is on the page ever moves: cards are added at the end, and are never removed.
"use strict";

const ARMING = 1000;
const list = document.getElementById("requests");
const live = document.getElementById("live");
const pending = () => document.querySelectorAll(".request[data-standing=pending]");
const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

async function follow(address, seen, changed) {
  for (;;) {
    // A hidden tab would hold one of the few connections that a browser allows.
    while (document.hidden) await new Promise((go) => document.addEventListener("visibilitychange", go, { once: true }));
    try {
      const answer = await (await ask(`${address}?seen=${seen}`)).json();
      if (answer.version !== seen && (await changed(answer))) return;
      seen = answer.version;
    } catch (error) {
      if (error.status === 403) return location.reload();
      if (live) [live.textContent, live.className, seen] = ["Reconnecting…", "quiet", ""];
      await pause(2000);
    }
  }
}

function close(card) {
  const label = card.querySelector("[data-seconds]");
  card.style.minHeight = `${card.getBoundingClientRect().height}px`;
  card.dataset.standing = "ended";
  label.textContent = "Ended";
  card.querySelectorAll("button, input").forEach((control) => (control.disabled = true));
}

async function add(id) {
  const html = await (await ask(`/approvals/${id}/card?in_list`)).text();
  document.getElementById("empty")?.remove();
  list.insertAdjacentHTML("beforeend", html);
  // A tap that was meant for something else must not land on a button that has only just appeared.
  const card = list.lastElementChild;
  const buttons = card.querySelectorAll("button");
  buttons.forEach((button) => (button.disabled = true));
  pause(ARMING).then(() => buttons.forEach((button) => (button.disabled = card.dataset.standing !== "pending")));
}

async function update({ waiting }) {
  for (const card of pending()) if (!waiting.includes(card.id)) close(card);
  for (const id of waiting) if (!document.getElementById(id)) await add(id);
  document.getElementById("count").textContent = waiting.length || "";
  document.title = `${waiting.length ? `(${waiting.length}) ` : ""}Inbox · mac-gateway`;
  [live.textContent, live.className] = [waiting.length ? `${waiting.length} waiting` : "Live", "quiet on"];
}

function countDown() {
  for (const card of pending()) {
    const label = card.querySelector("[data-seconds]");
    // From the server's count, since this device's clock may differ from the Mac's.
    label.deadline ??= Date.now() + label.dataset.seconds * 1000;
    label.textContent = `${Math.max(Math.ceil((label.deadline - Date.now()) / 60_000), 0)} min left`;
  }
}

// Enter on a step's tick box would send its form, and so approve the step that was about to be unticked.
document.addEventListener("keydown", (event) => event.key === "Enter" && event.target.name === "step" && event.preventDefault());

countDown();
setInterval(countDown, 1000);

const single = document.querySelector("#single .request");
const isOpen = (standing) => ["pending", "approved", "running"].includes(standing);

async function replace({ version }) {
  const html = await (await ask(`/approvals/${single.id}/card`)).text();
  // The card has no buttons once it is decided, and the link below it must not slide to where they were.
  const holder = document.getElementById("single");
  holder.style.minHeight = `${holder.offsetHeight}px`;
  holder.innerHTML = html;
  return !isOpen(version);
}

if (list) follow("/inbox/changes", "", update);
else if (isOpen(single.dataset.standing)) follow(`/approvals/${single.id}/changes`, single.dataset.standing, replace);
