// Data reaches the page only as text nodes and numbers, so markup in it stays text.
const main = document.querySelector("main");
const MOST_ROWS = 500;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}
const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children.flat());
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children.flat());

const at = (value, path) => (path ? path.split(".").reduce((v, key) => v?.[key], value) : value);
const label = (name) => name.replaceAll(/[_.]/g, " ");
const number = (value) => (value === null || value === "" ? NaN : Number(value));
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 4 });

function text(value) {
  if (value === null || value === undefined) return "–";
  if (Array.isArray(value)) return value.map(text).join(", ");
  if (typeof value === "object") return Object.values(value).filter((v) => v !== null).map(text).join(" ");
  return String(value);
}

// The fields beside the rows, such as the place, the units, or that a total is partial.
function caption({ data, rows }) {
  if (!rows) return [];
  const facts = Object.entries(data)
    .filter(([name, value]) => name !== rows.split(".")[0] && name !== "next_cursor" && value !== null)
    .map(([name, value]) => [label(name), text(value)])
    .filter(([, value]) => value && value.length < 160);
  return html("p", {}, facts.map((fact) => fact.join(": ")).join("  ·  "));
}

function table(view, rows) {
  const columns = view.columns.length ? view.columns : Object.keys(rows[0]);
  const numeric = (name) => rows.every((row) => /^(-?[\d.]+|–)$/.test(text(at(row, name))));
  const styles = columns.map((name) => (numeric(name) ? { class: "number" } : {}));
  const line = (tag, cells) => html("tr", {}, cells.map((cell, i) => html(tag, styles[i], cell)));
  const body = rows.slice(0, MOST_ROWS).map((row) => line("td", columns.map((c) => text(at(row, c)))));
  const more = rows.length > MOST_ROWS ? [html("p", {}, `${rows.length - MOST_ROWS} more rows`)] : [];
  return html("div", { class: "scroll" }, html("table", {}, line("th", columns.map(label)), body), more);
}

function chart(view, rows, values, draw) {
  const width = Math.max(main.clientWidth - 32, 280), height = 240, left = 58, bottom = 22;
  const known = values.filter(Number.isFinite);
  if (!known.length) return html("p", {}, "No values to draw.");
  let low = known.reduce((a, b) => Math.min(a, b)), high = known.reduce((a, b) => Math.max(a, b));
  const margin = (high - low || Math.abs(high) || 1) * 0.06;
  (low -= margin), (high += margin);

  // A line is spaced by time where it has times. Candles are evenly spaced, as traders expect.
  const times = rows.map((row) => Date.parse(at(row, view.x)));
  const timed = view.kind === "line" && times.every(Number.isFinite) && times.at(-1) > times[0];
  const step = (width - left) / rows.length;
  const place = (i) => (timed ? ((times[i] - times[0]) / (times.at(-1) - times[0])) * (rows.length - 1) : i);
  const x = (i) => left + step * (place(i) + 0.5);
  const y = (value) => ((high - value) / (high - low)) * (height - bottom);

  const levels = [0.1, 0.37, 0.63, 0.9].map((share) => low + share * (high - low)).flatMap((value) => [
    svg("line", { class: "grid", x1: left, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 8, y: y(value) + 4, "text-anchor": "end" }, short.format(value)),
  ]);
  const when = (i) => text(at(rows[i], view.x)).replace(/T(\d\d:\d\d).*/, " $1").replace(" 00:00", "");
  const ends = [
    svg("text", { x: left, y: height - 4 }, when(0)),
    svg("text", { x: width, y: height - 4, "text-anchor": "end" }, when(rows.length - 1)),
  ];
  const fields = view.kind === "line" ? view.y : ["open", "high", "low", "close"];
  const hovers = rows.slice(0, 2000).map((row, i) =>
    svg("rect", { x: x(i) - step / 2, width: step, height, fill: "transparent" },
      svg("title", {}, [when(i), ...fields.map((name) => `${label(name)}: ${text(at(row, name))}`)].join("\n"))));
  const attributes = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": view.heading };
  return svg("svg", attributes, levels, ends, draw(x, y, step), hovers);
}

function lines(view, rows) {
  const series = view.y.map((name) => rows.map((row) => number(at(row, name))));
  const colour = (i) => `var(--series-${i % 4})`;
  const draw = (x, y) =>
    series.map((values, i) => {
      // An unknown value leaves a gap. "h0" with round caps keeps a lone point visible.
      const moves = values.map((value, n) =>
        Number.isFinite(value) ? `${Number.isFinite(values[n - 1]) ? "L" : "M"}${x(n)} ${y(value)}h0` : "");
      const style = `fill:none;stroke:${colour(i)};stroke-width:2.5;stroke-linecap:round;stroke-linejoin:round`;
      return svg("path", { d: moves.join(""), style });
    });
  const keys = view.y.map((name, i) => html("span", { class: "key", style: `color:${colour(i)}` }, `● ${label(name)}`));
  return [chart(view, rows, series.flat(), draw), ...keys];
}

function candles(view, rows) {
  const bars = rows.map((row) => ["open", "high", "low", "close"].map((name) => number(row[name])));
  const draw = (x, y, step) =>
    bars.map(([open, high, low, close], i) => {
      const colour = `var(--${close >= open ? "up" : "down"})`, width = Math.min(step * 0.66, 22);
      const style = `fill:${colour};stroke:${colour};opacity:${rows[i].finished === false ? 0.4 : 1}`;
      const top = y(Math.max(open, close));
      return svg("g", { class: "candle", style },
        svg("line", { x1: x(i), x2: x(i), y1: y(high), y2: y(low) }),
        svg("rect", { x: x(i) - width / 2, y: top, width, height: y(Math.min(open, close)) - top || 1 }));
    });
  return chart(view, rows, bars.flat(), draw);
}

function card({ data, title, fields, heading }) {
  const names = fields.length ? fields : Object.keys(data).filter((name) => name !== title);
  const facts = names.flatMap((name) => [html("dt", {}, label(name)), html("dd", {}, text(at(data, name)))]);
  return [html("p", {}, heading), html("h1", { class: "big" }, text(at(data, title))), html("dl", {}, facts)];
}

// A plugin's page gets a frame of its own, from which it cannot speak to the client.
function ownPage(view) {
  const glue = `<script>addEventListener("message", ({ data }) => {
    render(data);
    parent.postMessage(document.documentElement.scrollHeight, "*");
  })<\/script>`;
  const frame = html("iframe", { sandbox: "allow-scripts", srcdoc: view.html + glue });
  frame.addEventListener("load", () => frame.contentWindow.postMessage(view.data, "*"), { once: true });
  addEventListener("message", ({ source, data }) => {
    if (source === frame.contentWindow) frame.style.height = `${Number(data)}px`;
  });
  return [frame];
}

function draw(view) {
  if (view.kind === "html") return ownPage(view);
  if (view.kind === "card") return card(view);
  const rows = at(view.data, view.rows) ?? [];
  const body = rows.length ? { table, line: lines, candles }[view.kind](view, rows) : html("p", {}, "Nothing to show.");
  return [html("h1", {}, view.heading), caption(view), body].flat();
}

// MCP Apps: JSON-RPC with the client, over postMessage.
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
const applyTheme = (context) => {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
};

addEventListener("message", ({ source, data: message }) => {
  if (source !== parent) return;
  if (message.id === "initialize" && message.result) {
    applyTheme(message.result.hostContext);
    send({ method: "ui/notifications/initialized", params: {} });
    new ResizeObserver(() =>
      send({ method: "ui/notifications/size-changed", params: { height: document.body.offsetHeight } }),
    ).observe(document.body);
  } else if (message.method === "ui/notifications/tool-result") {
    const view = message.params._meta?.["pegboard/view"];
    main.replaceChildren(...(view ? draw(view) : []));
  } else if (message.method === "ui/notifications/host-context-changed") {
    applyTheme(message.params);
  } else if (message.method && message.id !== undefined) {
    send({ id: message.id, result: {} }); // ping and teardown
  }
});

send({
  id: "initialize",
  method: "ui/initialize",
  params: { appInfo: { name: "pegboard", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" },
});
