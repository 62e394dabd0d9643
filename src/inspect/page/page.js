/* What the page does for its reader. */

let pinned = null; // the pane and row that were clicked
const panes = ["source", "ptx", "sass"].map((id) => new Pane(id));

function markPanes(layer, marks) {
  for (const pane of panes) pane.mark(layer, marks?.[pane.id]);
  const isLit = panes.some((pane) => pane.count.textContent);
  byId("panes").classList.toggle("lit", isLit);
}

/* Pointing and clicking */

function describeForm(explanation) {
  if (!explanation) return [];
  const terms = explanation.modifiers.flatMap(({ name, text, known }) => [
    element("dt", "", name),
    element("dd", known ? "" : "unknown", text),
  ]);
  return [
    element("h3", "", explanation.form),
    element("p", "", explanation.text),
    element("dl", "", ...terms),
  ];
}

function describeFrame(frame) {
  const place = element("b", "", `${baseName(frame.path)}:${frame.line}`);
  const name = element("span", "", `  ${frame.caller ? "inlined" : "in"} ${frame.name}  `);
  const button = element(
    "button",
    frame.isLibrary ? "library" : "",
    place,
    name,
    kernel.source[frame.row].text.trim(),
  );
  button.addEventListener("click", () => panes[0].reveal(frame.row));
  return button;
}

function describeRow(place) {
  const row = place?.pane.rows[place.number];
  const explanation = row && explanationOf(place.pane.id, INSTRUCTION.exec(row.text)?.[3]);
  byId("stack").replaceChildren(...stackOf(row?.frame).map(describeFrame));
  byId("meaning").replaceChildren(...describeForm(explanation));
  byId("counts").replaceChildren(...describeHeat(row));
  byId("help").hidden = Boolean(row?.frame || explanation || byId("counts").firstChild);
}

function showTip(place, target) {
  const tip = byId("tip");
  tip.hidden = !target?.matches(".opcode");
  if (tip.hidden) return;
  tip.replaceChildren(...describeForm(explanationOf(place.pane.id, target.textContent)));
  const { left, top, bottom } = target.getBoundingClientRect();
  const fitsBelow = bottom + 8 + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${fitsBelow ? bottom + 8 : top - 8 - tip.offsetHeight}px`;
}

function hover(place, target) {
  showTip(place, target);
  markPanes("hovered", place && counterparts(place));
  describeRow(place ?? pinned);
}

function pin(place) {
  pinned = place;
  markPanes("hovered", null);
  markPanes("pinned", place && counterparts(place));
  describeRow(place);
  for (const pane of panes) {
    if (pane === place?.pane) pane.reveal(place.number);
    else pane.revealPinned();
  }
  place?.pane.scroller.setAttribute("aria-activedescendant", `${place.pane.id}-${place.number}`);
  rememberSoon();
}

function find() {
  const wanted = byId("find").value.toLowerCase();
  pin(null);
  if (wanted)
    markPanes(
      "pinned",
      markRows((id, row) => EXACT * row.text.toLowerCase().includes(wanted)),
    );
  for (const pane of panes) pane.revealPinned();
}

/* The address: #kernel=NAME, and maybe &sass=ROW or &advice=NUMBER */

function addressOf(entry, place) {
  const parts = new URLSearchParams({ kernel: entry.short_name });
  if (entry.namesakes) parts.set("nth", entry.namesakes);
  if (place) parts.set(place.pane.id, place.number);
  return `#${parts}`;
}

let rememberTimer;

/* Browsers limit how often the address may change, and a held key would pass that. */
function rememberSoon() {
  clearTimeout(rememberTimer);
  rememberTimer = setTimeout(
    () => history.replaceState(null, "", addressOf(kernel.entry, pinned)),
    100,
  );
}

async function followAddress() {
  clearTimeout(rememberTimer);
  const address = location.hash;
  const parts = new URLSearchParams(address.slice(1));
  const name = parts.get("kernel");
  const named = index.kernels.filter((entry) => name === entry.short_name || name === entry.symbol);
  const usersFirst = index.kernels.find(({ file }) => file && !LIBRARY_PATH.test(file));
  const usual = (!index.profile && usersFirst) || index.kernels[0];
  const entry = named[parts.get("nth") ?? 0] ?? usual;
  const block = await unpack(`kernel-${entry.number}`);
  if (address !== location.hash) return;
  if (name && !named.length) block.notes.push(`this page has no kernel called ${name}`);
  showKernel(entry, block);
  const pane = panes.find(
    ({ id, rows }) => /^\d+$/.test(parts.get(id)) && parts.get(id) < rows.length,
  );
  const advised = rowOfAdvice(parts.get("advice"));
  if (pane) pin({ pane, number: Number(parts.get(pane.id)) });
  else if (advised >= 0) pin({ pane: panes[0], number: advised });
}

/* The kernel, and the list */

function showHeading(entry, block) {
  const fact = (value, noun) => element("span", "", element("b", "", value), ` ${noun}`);
  const facts = entry.file ? [fact(`${baseName(entry.file)}:${entry.line}`, "")] : [];
  if (entry.sass_arch) {
    facts.push(fact(entry.registers, "registers"), fact(bytes(entry.shared), "shared"));
    facts.push(
      fact(bytes(entry.stack), "stack"),
      fact(bytes(entry.size), `of code for ${entry.sass_arch}`),
    );
  }
  const parameters = block.parameters.map(
    ({ name, type, size }) => `${name}: ${type ?? counted(size, "byte")}`,
  );
  document.title = `${entry.short_name} · ${baseName(entry.object)} · Warpglass`;
  byId("name").textContent = entry.short_name;
  byId("facts").replaceChildren(...facts, element("span", "", "full name and parameters"));
  byId("signature").textContent = [
    entry.name,
    entry.symbol,
    `in ${entry.object}`,
    ...parameters,
  ].join("\n");
  byId("notes").replaceChildren(...block.notes.map((note) => element("li", "", note)));
}

function showKernel(entry, block) {
  kernel?.entry.link.removeAttribute("aria-current");
  kernel = makeKernel(entry, block);
  pinned = null;
  entry.link.ariaCurrent = "page";
  entry.link.scrollIntoView({ block: "nearest" });
  byId("find").value = "";
  showHeading(entry, block);
  if (index.profile) {
    shadeRows();
    showTotals();
  }
  for (const pane of panes) {
    const rows = kernel[pane.id];
    const length = counted(rows.filter((row) => row.kind === "code").length, "instruction");
    pane.load(rows, `${entry[`${pane.id}_arch`]} · ${length}`);
  }
  revealHottest();
  hover(null);
}

function resourceFacts(entry) {
  const facts = entry.sass_arch
    ? [`${entry.registers} registers`, `${bytes(entry.size)} code`]
    : [`${entry.ptx_arch} PTX`];
  if (entry.shared) facts.push(`${bytes(entry.shared)} shared`);
  if (entry.stack) facts.push(`${bytes(entry.stack)} stack`);
  return facts;
}

function makeLink(entry, hasManyObjects) {
  const facts = hasManyObjects ? [baseName(entry.object)] : [];
  facts.push(...(index.profile ? heatFacts(entry) : resourceFacts(entry)));
  const pieces = entry.short_name
    .split(/(?=[<(])|(?<=::)/)
    .flatMap((piece) => [piece, element("wbr")]);
  const link = element(
    "a",
    "",
    element("b", "", ...pieces),
    element("small", "", facts.join(" · ")),
  );
  link.href = addressOf(entry);
  return link;
}

function listKernels() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const key = byId("order").value;
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  // A library kernel's full name mentions nearly everything, so short names come first.
  const briefly = index.kernels.filter((entry) => has(entry.short_name));
  const fully = index.kernels.filter((entry) =>
    has(`${entry.short_name} ${entry.name} ${entry.symbol} ${entry.file ?? ""}`),
  );
  const found = [...new Set([...briefly, ...fully])].sort((a, b) => (b[key] ?? 0) - (a[key] ?? 0));
  const total = counted(index.kernels.length, "kernel");
  byId("matches").textContent =
    found.length < index.kernels.length ? `${found.length} of ${total}` : total;
  byId("kernels").replaceChildren();
  hasStepped = false;
  for (const entry of found) byId("kernels").append(entry.link);
}

/* The keyboard */

let hasStepped = false; // through the list, since the search changed

function stepKernel(step) {
  hasStepped = true;
  const links = [...byId("kernels").children];
  const link = links[Math.max(0, links.indexOf(kernel.entry.link) + step)];
  link?.click();
  if (byId("kernels").contains(document.activeElement)) link?.focus();
}

function stepRow(pane, step) {
  const from = pane.cursor < 0 ? pane.view[0] - 1 : pane.cursor;
  pin({ pane, number: Math.max(0, Math.min(pane.rows.length - 1, from + step)) });
}

function stepPane(pane, step) {
  const shown = panes.filter(({ rows }) => rows.length);
  const next = shown[shown.indexOf(pane) + step];
  next?.scroller.focus();
  if (next?.cursor >= 0) pin({ pane: next, number: next.cursor });
}

function revealNext(step) {
  for (const pane of panes) if (pane !== pinned?.pane) pane.revealNext(step);
}

function focusPanes() {
  panes.find(({ rows }) => rows.length)?.scroller.focus();
}

function chooseFound() {
  if (!hasStepped) byId("kernels").firstChild?.click();
  focusPanes();
}

function keysFor(target) {
  const inList = { ArrowDown: () => stepKernel(1), ArrowUp: () => stepKernel(-1) };
  if (target.id === "search") return { ...inList, Enter: chooseFound };
  if (target.id === "find")
    return { Enter: (event) => revealNext(event.shiftKey ? -1 : 1), Escape: focusPanes };
  if (target.id === "order") return {};
  const anywhere = {
    "/": () => byId("search").select(),
    f: () => byId("find").select(),
    n: () => revealNext(1),
    p: () => revealNext(-1),
    "]": () => stepKernel(1),
    "[": () => stepKernel(-1),
    Escape: () => pin(null),
  };
  if (target.closest("nav")) return { ...anywhere, ...inList };
  const pane = panes.find(({ scroller }) => scroller === target);
  if (!pane) return { ...anywhere, ArrowDown: focusPanes, ArrowRight: focusPanes };
  const [top, bottom] = pane.view;
  const steps = {
    ArrowDown: 1,
    ArrowUp: -1,
    PageDown: bottom - top,
    PageUp: top - bottom,
    End: Infinity,
    Home: -Infinity,
  };
  const moves = Object.entries(steps).map(([key, step]) => [key, () => stepRow(pane, step)]);
  return {
    ...anywhere,
    ...Object.fromEntries(moves),
    ArrowRight: () => stepPane(pane, 1),
    ArrowLeft: () => stepPane(pane, -1),
  };
}

function press(event) {
  const isShiftedArrow = event.shiftKey && event.key.startsWith("Arrow");
  const action = keysFor(event.target)[event.key];
  if (!action || !kernel || event.ctrlKey || event.metaKey || event.altKey || isShiftedArrow)
    return;
  event.preventDefault();
  action(event);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

async function start() {
  index = await unpack("index");
  const objects = [...new Set(index.kernels.map((entry) => entry.object))];
  const seen = new Map();
  index.kernels.forEach((entry, number) => (entry.number = number));
  if (index.profile) index.kernels.sort((a, b) => a.rank - b.rank);
  for (const entry of index.kernels) {
    entry.namesakes = seen.get(entry.short_name) ?? 0;
    seen.set(entry.short_name, entry.namesakes + 1);
    entry.link = makeLink(entry, objects.length > 1);
  }
  if (index.profile) showOverview();
  byId("objects").textContent = objects.map(baseName).join(", ");
  listKernels();
  byId("search").addEventListener("input", listKernels);
  byId("order").addEventListener("change", listKernels);
  byId("find").addEventListener("input", find);
  byId("theme").addEventListener("click", switchTheme);
  for (const id of ["kernels", "advice"])
    byId(id).addEventListener("click", () => clearTimeout(rememberTimer));
  addEventListener("keydown", press);
  addEventListener("hashchange", followAddress);
  if (index.kernels.length) await followAddress();
  else byId("name").textContent = `No kernel was ${index.profile ? "counted" : "selected"}`;
}

start().catch(
  (error) => (byId("name").textContent = `This page cannot be shown: ${error.message}`),
);
