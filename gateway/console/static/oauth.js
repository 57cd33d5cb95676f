"use strict";

// Reloading, once the owner has decided elsewhere, is what sends this browser back to the client.
async function awaitDecision(address) {
  let state = "waiting";
  while (state === "waiting") {
    await new Promise((resume) => setTimeout(resume, 1000));
    state = await fetch(address).then((response) => response.json()).then((body) => body.state, () => "waiting");
  }
  if (state === "decided") location.reload();
  document.getElementById("pairing-status").textContent =
    state === "decided" ? "Going back to the client. If it is an app, you can close this page." : "This code is no longer in use.";
}

function showAgent(fields) {
  const picked = fields.agent.selectedOptions[0];
  for (const box of fields.scope) box.checked = picked.dataset.tiers.split(" ").includes(box.value);
  fields.tiers_of.value = picked.value;
  fields.name.disabled = document.getElementById("new-agent").hidden = picked.value !== "";
  document.getElementById("reconnecting").hidden = picked.value === "";
}

{
  const address = document.querySelector("[data-pairing]")?.dataset.pairing;
  if (address) awaitDecision(address);
  const fields = document.getElementById("consent")?.elements;
  fields?.agent?.addEventListener("change", () => showAgent(fields));
}
