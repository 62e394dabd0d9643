/*
 * A profile's counts, laid over the page. Figures are a weight, and then a number for each column.
 *
 *   index.profile   columns, remarks, and advice, which names its kernel by rank
 *   an entry        rank, launches, figures
 *   block.heat      lines, each with a file, a line, figures, and advice as [number, message];
 *                   never_ran as [file, line]; ptx as [row, figures]
 */

const [WEIGHT, INSTRUCTIONS, LANES] = [0, 1, 2];
const WARP_SIZE = 32;
const HEAT_COLOUR = "#ff6a00";

let measure = WEIGHT; // the figure that rows show, and are shaded by

const placeKey = (file, line) => `${file}:${line}`;
const columnOf = (which) => index.profile.columns[which - 1];
const columnsIn = (figures) => [...figures.keys()].filter((which) => which && figures[which]);

function shareText(part, whole) {
  const percent = (100 * part) / whole;
  return percent < 0.05 ? "<0.1%" : `${percent.toFixed(percent < 9.95 ? 1 : 0)}%`;
}

function figureText(figures, which, notation = "standard") {
  if (!figures?.[which]) return "";
  if (which === WEIGHT) return shareText(figures[WEIGHT], kernel.entry.figures[WEIGHT]);
  const value = which === LANES ? figures[LANES] / figures[INSTRUCTIONS] : figures[which];
  return value.toLocaleString("en", { notation, maximumFractionDigits: 1 });
}

const briefFigure = (figures) =>
  figureText(figures, measure, figures?.[measure] < 1e6 ? "standard" : "compact");

/* Rows */

/* By placeKey, what each source line's row gains; `advice` is for the rows below it. */
function heatOfLines(heat) {
  const lines = new Map();
  for (const { file, line, figures, advice } of heat?.lines ?? [])
    lines.set(placeKey(file, line), { figures, advice });
  for (const [file, line] of heat?.never_ran ?? [])
    lines.set(placeKey(file, line), { neverRan: true });
  return lines;
}

function adviceRows({ advice = [], path }) {
  return advice.map(([number, text]) => ({ kind: "advice", text: `↑ ${text}`, number, path }));
}

/* Lanes are hot when they are idle. */
function warmthOf({ figures }) {
  if (!figures) return 0;
  return measure === LANES ? WARP_SIZE * figures[INSTRUCTIONS] - figures[LANES] : figures[measure];
}

/* Machine code never ran here, so it only takes the shade of the PTX that it came from. */
function shadeRows() {
  if (!kernel.entry.figures[measure]) measure = WEIGHT;
  for (const rows of [kernel.source, kernel.ptx]) {
    const most = rows.reduce((peak, row) => Math.max(peak, warmthOf(row)), 1);
    for (const row of rows) row.heat = warmthOf(row) / most;
  }
  for (const row of kernel.sass) row.heat = kernel.ptx[row.ptx]?.heat ?? 0;
}

function addHeat(made, row, paneId) {
  made.style.setProperty("--heat", row.heat);
  made.classList.toggle("never", Boolean(row.neverRan));
  if (row.kind !== "heading")
    made.prepend(element("b", "figure", paneId === "sass" ? "" : briefFigure(row.figures)));
}

function describeHeat(row) {
  const advice = row?.advice?.map(([number]) => number) ?? [];
  const help = (row?.kind === "advice" ? [row.number] : advice).map((number) =>
    element("p", "", element("b", "", "help: "), index.profile.advice[number].help),
  );
  const terms = columnsIn(row?.figures ?? []).flatMap((which) => [
    element("dt", "", figureText(row.figures, which)),
    element("dd", "", element("b", "", columnOf(which).name), ` ${columnOf(which).meaning}`),
  ]);
  return [...(terms.length ? [element("dl", "", ...terms)] : []), ...help];
}

/* The kernel */

function heatFacts(entry) {
  const whole = index.kernels.reduce((sum, other) => sum + other.figures[WEIGHT], 0);
  const launches = entry.launches === 1 ? "1 launch" : `${entry.launches.toLocaleString("en")} launches`;
  return [`${shareText(entry.figures[WEIGHT], whole || 1)} of the run's weight`, launches];
}

function showTotals() {
  const { figures } = kernel.entry;
  const choice = (which, value, name, meaning) => {
    const button = element("button", "", element("b", "", value), name);
    Object.assign(button, { title: meaning, ariaPressed: which === measure });
    button.addEventListener("click", () => chooseMeasure(which));
    return button;
  };
  const weight = "instructions, plus sectors, conflicts, colliding atomics and local memory";
  byId("measures").replaceChildren(
    "Shade by",
    choice(WEIGHT, "", "weight", weight),
    ...columnsIn(figures).map((which) => {
      const { name, meaning } = columnOf(which);
      return choice(which, `${figureText(figures, which)} `, name, meaning);
    }),
  );
}

function chooseMeasure(which) {
  measure = which;
  shadeRows();
  showTotals();
  byId("measures").querySelector("[aria-pressed=true]").focus();
  for (const pane of panes) pane.redraw();
}

function revealHottest() {
  for (const pane of panes) {
    const hottest = pane.rows.findIndex((row) => row.heat === 1);
    if (hottest >= 0) pane.reveal(hottest);
  }
}

/* The row of the source line that a piece of advice is about, or -1. */
function rowOfAdvice(wanted) {
  return kernel.source.findIndex((row) => row.advice?.some(([number]) => `${number}` === wanted));
}

/* The whole profile */

function makeAdviceLink({ rank, message, extent, help, file, line }, number) {
  const place = file ? `${baseName(file)}:${line} · ` : "";
  const link = element("a", "", element("b", "", message), element("small", "", place, extent));
  const entry = index.kernels.find((other) => other.rank === rank);
  if (entry) link.href = `${addressOf(entry)}&advice=${number}`;
  if (!file) link.append(element("small", "", ` · help: ${help}`)); // no row says it
  return link;
}

function showOverview() {
  const { advice, remarks } = index.profile;
  document.body.classList.add("profiled");
  byId("order").options[0].textContent = "by weight";
  byId("advice").replaceChildren(...advice.map(makeAdviceLink));
  byId("remarks").replaceChildren(...remarks.map((remark) => element("p", "", remark)));
}
