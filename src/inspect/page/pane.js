/* One of the three columns. It calls `hover` and `pin` of page.js. */

const ROW_HEIGHT = 20;
const GUTTER_WIDTH = 10; // in characters
const FIGURE_WIDTH = 9;
const SPARE_ROWS = 20;

/* A pane has elements only for the rows in view, so a kernel's length costs little. */
class Pane {
  constructor(id) {
    this.id = id;
    this.section = byId(id);
    this.caption = element("span");
    this.count = element("output");
    this.canvas = element("canvas");
    this.content = element("div", "rows");
    this.scroller = element("div", "scroller", this.content);
    Object.assign(this.scroller, {
      tabIndex: 0,
      role: "listbox",
      ariaLabel: this.section.ariaLabel,
    });
    this.section.append(
      element("h2", "", this.section.ariaLabel, this.caption, this.count),
      this.scroller,
      this.canvas,
    );
    this.load([]);

    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
    this.scroller.addEventListener("mouseover", (event) =>
      hover(this.placeOf(event), event.target),
    );
    this.scroller.addEventListener("mouseleave", () => hover(null));
    this.scroller.addEventListener("click", (event) => {
      if (getSelection().isCollapsed) pin(this.placeOf(event));
    });
  }

  placeOf(event) {
    const row = event.target.closest(".row");
    return row && { pane: this, number: Number(row.dataset.number) };
  }

  load(rows, caption = "") {
    Object.assign(this, { rows, drawn: new Map(), marks: {}, cursor: -1 });
    const width = (row) => row.text.length + 3 * (row.text.split("\t").length - 1);
    const widest = rows.reduce((most, row) => Math.max(most, width(row)), 0);
    this.section.hidden = !rows.length;
    this.caption.textContent = caption;
    this.content.replaceChildren();
    this.content.style.height = `${rows.length * ROW_HEIGHT}px`;
    this.content.style.width = `${GUTTER_WIDTH + (index?.profile ? FIGURE_WIDTH : 0) + widest}ch`;
    this.scroller.scrollTo(0, 0);
  }

  makeRow(number) {
    const row = this.rows[number];
    const made = element(
      "div",
      `row ${row.kind}`,
      element("i", "", row.gutter ?? ""),
      element("span", "", ...colourRow(this.id, row)),
    );
    const hue = row.hue ?? row.frame?.hue;
    made.id = `${this.id}-${number}`;
    made.role = "option";
    made.dataset.number = number;
    made.style.top = `${number * ROW_HEIGHT}px`;
    made.style.setProperty("--hue", hue ?? 0);
    made.classList.toggle("tied", hue !== undefined);
    if (index.profile) addHeat(made, row, this.id);
    return made;
  }

  get view() {
    const { scrollTop, clientHeight } = this.scroller;
    return [Math.ceil(scrollTop / ROW_HEIGHT), Math.floor((scrollTop + clientHeight) / ROW_HEIGHT)];
  }

  draw() {
    const [top, bottom] = this.view;
    const first = Math.max(0, top - SPARE_ROWS);
    const end = Math.min(this.rows.length, bottom + SPARE_ROWS);
    for (const [number, made] of this.drawn) {
      if (number >= first && number < end) continue;
      made.remove();
      this.drawn.delete(number);
    }
    // Elements stay in the order of the rows, so that selected text copies properly.
    for (let number = end - 1; number >= first; number--) {
      if (!this.drawn.has(number)) {
        this.drawn.set(number, this.makeRow(number));
        this.content.insertBefore(this.drawn.get(number), this.drawn.get(number + 1) ?? null);
      }
      this.light(number);
    }
    if (this.id === "source") this.caption.textContent = baseName(this.rows[top]?.path ?? "");
  }

  redraw() {
    this.drawn.clear();
    this.content.replaceChildren();
    this.mark("hovered", null);
  }

  light(number) {
    const made = this.drawn.get(number);
    for (const [layer, marks] of Object.entries(this.marks)) {
      made.classList.toggle(layer, marks?.[number] === EXACT);
      made.classList.toggle(`${layer}-near`, marks?.[number] === NEAR);
    }
    made.ariaSelected = pinned?.pane === this && pinned.number === number;
  }

  /* The layer is "hovered" or "pinned". The strip at the side shows its rows, or else the heat. */
  mark(layer, marks) {
    this.marks[layer] = marks;
    this.draw();
    const shown = this.marks.hovered ?? this.marks.pinned ?? [];
    const height = (this.canvas.height = this.canvas.clientHeight);
    const scale = Math.min(height / this.rows.length, ROW_HEIGHT);
    const context = this.canvas.getContext("2d");
    const stripe = (number, strength) => {
      context.globalAlpha = strength;
      context.fillRect(0, number * scale, this.canvas.width, Math.max(scale, 2));
    };
    context.fillStyle = HEAT_COLOUR;
    if (!shown.length) this.rows.forEach((row, number) => row.heat && stripe(number, row.heat));
    context.fillStyle = this.marks.hovered ? "#d9a514" : "#4c8df6";
    let count = 0;
    shown.forEach((level, number) => {
      if (!level) return;
      count++;
      stripe(number, level === EXACT ? 1 : 0.35);
    });
    this.count.textContent = count ? counted(count, "line") : "";
  }

  /* Scrolls only if it must: a little for a row next to the view, and else well into it. */
  reveal(number) {
    const [top, bottom] = this.view;
    this.cursor = number;
    if (number === top - 1 || number === bottom)
      this.scroller.scrollTop += number < top ? -ROW_HEIGHT : ROW_HEIGHT;
    else if (number < top || number > bottom)
      this.scroller.scrollTop = (number - Math.floor((bottom - top) / 3)) * ROW_HEIGHT;
    this.draw();
  }

  revealPinned() {
    const marks = this.marks.pinned ?? [];
    const level = marks.includes(EXACT) ? EXACT : NEAR;
    const [top, bottom] = this.view;
    const next = marks.indexOf(level, top);
    const number = next >= 0 && next < bottom ? next : marks.indexOf(level);
    if (number >= 0) this.reveal(number);
  }

  /* Goes to the next pinned row that is out of view, round the end if need be. */
  revealNext(step) {
    const [top, bottom] = this.view;
    const { length } = this.rows;
    for (let i = 1, from = step > 0 ? Math.min(bottom, length) - 1 : top; i <= length; i++) {
      const number = (from + step * i + length) % length;
      if (this.marks.pinned?.[number]) return this.reveal(number);
    }
  }
}
