// An official TypeScript client that is given only a URL: node client.mjs v1|v1-sse|v2 URL
import { createInterface } from "node:readline/promises";

const [kind, url] = process.argv.slice(2);
const v1 = async (file) => import(`@modelcontextprotocol/sdk/client/${file}.js`);
const sdk = kind === "v2"
  ? await import("@modelcontextprotocol/client")
  : Object.assign({}, ...(await Promise.all(["index", "auth", "sse", "streamableHttp"].map(v1))));
const Transport = kind === "v1-sse" ? sdk.SSEClientTransport : sdk.StreamableHTTPClientTransport;

const kept = {};
const redirectUrl = "http://127.0.0.1/callback";
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: `TypeScript ${kind}`, redirect_uris: [redirectUrl] },
  redirectToAuthorization: (link) => console.log(link.href),
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  authProvider[name] = () => kept[name];
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) => void (kept[name] = value);
}

const newTransport = () => new Transport(new URL(url), { authProvider });
const newClient = () => new sdk.Client({ name: "sample", version: "1" }, { versionNegotiation: { mode: "auto" } });
const keyboard = createInterface({ input: process.stdin });

const first = newTransport();
await newClient().connect(first).catch((error) => {
  if (!kept.codeVerifier) throw error;
});
const answer = new URL(await keyboard.question("")).searchParams;
await first.finishAuth(kind === "v2" ? answer : answer.get("code"));

const client = newClient();
const transport = newTransport();
await client.connect(transport);
const call = async (name, values) => (await client.callTool({ name, arguments: values })).structuredContent;
const report = { tools: (await client.listTools()).tools.map((tool) => tool.name) };
report.revision = transport.protocolVersion;
report.refused = (await call("hs_window_layout", { preset: "left-half" })).error.code;

const before = kept.tokens.refresh_token;
kept.tokens.access_token = "expired";
const { items: [note] } = (await call("apple_notes", { action: "list" })).result;
report.refreshed = kept.tokens.refresh_token !== before;

const { approval } = await call("apple_notes", { action: "delete", id: note.id });
console.log(`approve ${approval.id}`);
report.approved = (await call("gateway", { action: "wait", approval_id: approval.id })).status;
console.log(`report ${JSON.stringify(report)}`);
process.exit(0);
