// A host on the TypeScript SDK that the Go tests steer: it reads orders on
// stdin and writes reports on stdout, one JSON object a line.
//
// Usage: node host.js PROTOCOL_VERSION COMMAND...
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

type Call = { op: "call"; id: number; tool: string; args: Record<string, unknown> };
type Order = Call | { op: "list" | "cancel"; id: number };

type Report =
  | { kind: "connected"; text: string; pid: number | null }
  | { kind: "progress"; id: number; progress: number }
  | { kind: "result" | "error"; id: number; text: string }
  | { kind: "complaint"; text: string };

function report(what: Report): void {
  process.stdout.write(`${JSON.stringify(what)}\n`);
}

const [version, command, ...args] = process.argv.slice(2);
if (version === undefined || command === undefined) {
  throw new Error("usage: node host.js PROTOCOL_VERSION COMMAND...");
}

const client = new Client(
  { name: "interop-ts", version: "1" },
  {
    capabilities: { sampling: {}, elicitation: { form: {} } },
    versionNegotiation: { mode: version >= "2026" ? { pin: version } : "legacy" },
  },
);
client.setRequestHandler("elicitation/create", () => ({ action: "accept", content: { name: "from the user" } }));
client.setRequestHandler("sampling/createMessage", () => ({
  model: "none",
  role: "assistant",
  content: { type: "text", text: "from the model" },
}));
// Some hosts close the connection on whatever is reported here.
client.onerror = (error: Error): void => report({ kind: "complaint", text: error.message });

const running = new Map<number, AbortController>();

async function call({ id, tool, args }: Call): Promise<string> {
  const controller = new AbortController();
  running.set(id, controller);
  const result = await client.callTool(
    { name: tool, arguments: args },
    { signal: controller.signal, onprogress: ({ progress }) => report({ kind: "progress", id, progress }) },
  );
  const text = result.content.map((block) => (block.type === "text" ? block.text : "")).join("");
  if (result.isError) {
    throw new Error(text);
  }
  return text;
}

async function list(): Promise<string> {
  const { tools } = await client.listTools();
  return tools.map((tool) => tool.name).join(" ");
}

const transport = new StdioClientTransport({ command, args, env: process.env as Record<string, string> });
await client.connect(transport);
report({ kind: "connected", text: client.getNegotiatedProtocolVersion() ?? "", pid: transport.pid });

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line) as Order;
  if (order.op === "cancel") {
    running.get(order.id)?.abort();
    continue;
  }
  (order.op === "call" ? call(order) : list()).then(
    (text) => report({ kind: "result", id: order.id, text }),
    (error: unknown) => report({ kind: "error", id: order.id, text: String(error) }),
  );
}
await client.close();
