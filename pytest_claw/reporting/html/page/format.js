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

/** JSON with line breaks, for reading. Anything else stays as it is. */
function readable(text) {
  try {
    const value = JSON.parse(text);
    // Parsing would round long numbers.
    if (/\d{16}/.test(text)) return text;
    if (typeof value === "string") return value;
    const fields = value && !Array.isArray(value) ? Object.entries(value) : [];
    if (!fields.some(([, field]) => typeof field === "string" && field.includes("\n"))) {
      return text.length < 80 ? text : JSON.stringify(value, null, 2);
    }
    return fields.map(([name, field]) =>
      typeof field === "string" && field.includes("\n")
        ? `${name}:\n${field.trimEnd().replace(/^/gm, "  ")}`
        : `${name}: ${JSON.stringify(field)}`).join("\n");
  } catch {
    return text;
  }
}
