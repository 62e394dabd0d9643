/*
 * The page's data: rows, and what ties them together.
 *
 * The block "index" has the kernels' names and resources, and what `explain` says of each form in
 * `ptx` and `sass`. The block "kernel-N" has:
 *
 *   files      each with a path, some lines as [number, text], and maybe a fault
 *   frames     each [caller, file, line, function]; a caller precedes what was inlined into it
 *   ptx, sass  the columns kind, text and frame; sass also has offset, and ptx, a row of that
 *   notes, parameters
 *   heat       in a profile: see heat.js
 *
 * -1 stands for no frame or row. Any of it may be a user's text, so it only becomes text nodes.
 */

const NEAR = 1; // a caller of the line in question, code inlined into it, or of the same source
const EXACT = 2;
const LIBRARY_PATH = /\/(cuda[^/]*|usr|\.\.|targets\/[^/]+)\/include\//;

let index; // the block
let kernel; // the one on show: its entry, its frames, and rows for each pane

function unpack(id) {
  const spelled = atob(byId(id).textContent);
  const packed = new Uint8Array(spelled.length);
  for (let i = 0; i < spelled.length; i++) packed[i] = spelled.charCodeAt(i);
  return new Response(
    new Response(packed).body.pipeThrough(new DecompressionStream("deflate")),
  ).json();
}

function makeSourceRows(block, entry, frames) {
  const used = block.files.map(() => new Map());
  for (const frame of frames) used[frame.file].set(frame.line, null);
  const rank = ({ path }) => (path === entry.file ? 0 : 1 + LIBRARY_PATH.test(path));
  const heat = heatOfLines(block.heat);
  const rows = [];
  for (const [number, file] of [...block.files.entries()].sort((a, b) => rank(a[1]) - rank(b[1]))) {
    const { path, fault } = file;
    const texts = new Map(file.lines);
    let previous;
    rows.push({ kind: "heading", text: baseName(path), remark: fault ?? path, path });
    for (const line of [...new Set([...texts.keys(), ...used[number].keys()])].sort(
      (a, b) => a - b,
    )) {
      if (line > previous + 1) rows.push({ kind: "gap", text: "", gutter: "⋯", path });
      const isUsed = used[number].has(line);
      if (isUsed) used[number].set(line, rows.length);
      rows.push({
        kind: isUsed ? "code" : "aside",
        text: texts.get(line) ?? "",
        gutter: line,
        path,
        ...(isUsed && heat.get(placeKey(number, line))),
      });
      rows.push(...adviceRows(rows.at(-1)));
      previous = line;
    }
  }
  for (const frame of frames) frame.row = used[frame.file].get(frame.line);
  return rows;
}

function makeCodeRows(table, frames) {
  return (table?.text ?? []).map((text, i) => {
    const kind = table.kind[i];
    const hasOffset = table.offset && (kind === "code" || kind === "aside");
    return {
      kind,
      text: kind === "label" ? `${text}:` : text,
      frame: frames[table.frame[i]],
      gutter: hasOffset ? table.offset[i].toString(16).padStart(4, "0") : "",
      ptx: table.ptx?.[i],
    };
  });
}

function makeKernel(entry, block) {
  const frames = [];
  for (const [caller, file, line, name] of block.frames) {
    const { path } = block.files[file];
    frames.push({
      caller: frames[caller],
      file,
      path,
      line,
      name,
      isLibrary: LIBRARY_PATH.test(path),
    });
  }
  const source = makeSourceRows(block, entry, frames);
  const made = {
    entry,
    frames,
    source,
    ptx: makeCodeRows(block.ptx, frames),
    sass: makeCodeRows(block.sass, frames),
  };

  for (const [row, figures] of block.heat?.ptx ?? []) made.ptx[row].figures = figures;

  // Code has the colour of its line, or of the user's line that led into the library.
  source
    .filter((row) => row.kind === "code")
    .forEach((row, i) => (row.hue = (210 + i * 137.5) % 360));
  for (const frame of frames) {
    frame.usersRow = frame.isLibrary ? frame.caller?.usersRow : frame.row;
    frame.hue = source[frame.usersRow ?? frame.row].hue;
  }
  return made;
}

function stackOf(frame) {
  const stack = [];
  for (; frame; frame = frame.caller) stack.push(frame);
  return stack;
}

/* For each pane, a 0, NEAR or EXACT for each row. */
function markRows(judge) {
  const mark = (id) => Uint8Array.from(kernel[id], (row, i) => judge(id, row, i));
  return { source: mark("source"), ptx: mark("ptx"), sass: mark("sass") };
}

function counterpartsOfSource(number) {
  const levels = new Map();
  for (const frame of kernel.frames) {
    if (frame.row === number) levels.set(frame, EXACT);
    else if (levels.has(frame.caller)) levels.set(frame, frame.usersRow === number ? EXACT : NEAR);
  }
  const marks = markRows((id, row) => levels.get(row.frame) ?? 0);
  for (const frame of levels.keys()) marks.source[frame.row] = NEAR;
  marks.source[number] = EXACT;
  return marks;
}

function counterpartsOfCode(paneId, number) {
  const { frame, ptx } = kernel[paneId][number];
  const statement = paneId === "ptx" ? number : ptx;
  const marks = markRows((id, row, i) => {
    const isOfStatement = statement >= 0 && (id === "ptx" ? i : row.ptx) === statement;
    if (id === paneId ? i === number : isOfStatement) return EXACT;
    return frame && row.frame === frame ? NEAR : 0;
  });
  for (const caller of stackOf(frame)) marks.source[caller.row] = NEAR;
  if (frame) marks.source[frame.row] = marks.source[frame.usersRow ?? frame.row] = EXACT;
  return marks;
}

function counterparts({ pane, number }) {
  return pane.id === "source" ? counterpartsOfSource(number) : counterpartsOfCode(pane.id, number);
}
