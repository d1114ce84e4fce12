// How figures are written, as in the terminal's tables.

const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function percent(fraction) {
  if (fraction === null) return "n/a";
  // Python rounds an exact half to even, and toFixed rounds it up.
  const quarters = fraction * 100 * 4;
  const down = Number.isInteger(quarters) && quarters % 4 === 1;
  return (fraction * 100 - (down ? 0.01 : 0)).toFixed(1);
}

function money(cost, partial) {
  if (cost === null) return "unknown";
  return `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}${partial ? "+" : ""}`;
}

function duration(seconds) {
  if (seconds < 60) return `${seconds.toFixed(1)}s`;
  const whole = Math.round(seconds), minutes = Math.floor(whole / 60);
  const two = (number) => String(number).padStart(2, "0");
  if (minutes < 60) return `${minutes}m${two(whole % 60)}s`;
  return `${Math.floor(minutes / 60)}h${two(minutes % 60)}m`;
}

const amount = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 }).format;

function headlines(protocol, k) {
  const repeated = [["pass_at_k", `Pass@${k}`], ["pass_hat_k", `Pass^${k}`]];
  if (protocol !== "live") return [["score", "Score"], ...repeated];
  return [["pass_rate", "Pass Rate"], ["score", "Completion"], ...(k > 1 ? repeated : [])];
}

const rankedBy = (protocol) => (protocol === "live" ? "pass_rate" : "pass_hat_k");
const attempts = (entry) => Math.max(entry.scored + entry.errored, 1);

const some = (names, most = 3) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${count(names.length - most)} more` : "");
const dotted = (...facts) => facts.filter(Boolean).join("  ·  ");
const cachedShare = (usage) => usage.cached_tokens > 0 && `${Math.round((100 * usage.cached_tokens) / usage.input_tokens)}% cached`;

/** What keeps a row's figures from covering all its trials, as in "1 errored". */
const gapsOf = (row) => ["errored", "missing"].filter((name) => row[name]).map((name) => `${count(row[name])} ${name}`);

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s{}[\],:"]+/g;

/** JSON with line breaks, for reading. It works on the text, since parsing turns 3.0 into 3. */
function readable(text) {
  try {
    const value = JSON.parse(text);
    if (typeof value === "string") return value;
  } catch {
    return text;
  }
  if (text.length < 80 && !text.includes("\\n")) return text;
  let depth = 0;
  const newLine = (deeper = 0) => `\n${"  ".repeat(Math.min(depth + deeper, 20))}`;
  return text.match(JSON_TOKEN).map((token) => {
    if (token === "{" || token === "[") return (depth++, token + newLine());
    if (token === "}" || token === "]") return (depth--, newLine() + token);
    if (token === "," || token === ":") return token + (token === "," ? newLine() : " ");
    const lines = token.startsWith('"') ? JSON.parse(token).split("\n") : [];
    return lines.length > 1 ? `"""${lines.map((line) => newLine(1) + line).join("")}"""` : token;
  }).join("");
}
