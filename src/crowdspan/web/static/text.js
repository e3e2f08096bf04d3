// A text with marks on it, which may be selected by mouse, touch or keys.
//
// Offsets count code points, as the server's do; JavaScript's own indices count UTF-16 units. Each character as a
// reader sees it is one cell, so a selection never parts an emoji or takes an accent from its letter.

import { h } from "./dom.js";

const COLOURS = 8;
const POLAR = { POS: 0, POSITIVE: 0, NEG: 1, NEGATIVE: 1 };

export function colourOf(label, labels) {
  if (labels.every((each) => each.toUpperCase() in POLAR)) return `colour-${POLAR[label.toUpperCase()] ?? 2}`;
  return `colour-${(Math.max(labels.indexOf(label), 0) + 2) % COLOURS}`;
}

export const overlaps = (one, other) => one.start < other.end && other.start < one.end;

export function covered(text, mark) {
  const points = Array.from(text);
  return piecesOf(mark).map(({ start, end }) => points.slice(start, end).join("")).join(" … ");
}

function piecesOf(mark) {
  return mark.fragments?.length ? mark.fragments.map(([start, end]) => ({ start, end })) : [mark];
}

function cellsOf(text) {
  const characters = Intl.Segmenter
    ? Array.from(new Intl.Segmenter().segment(text), (part) => part.segment)
    : text.match(/\r\n|.(?:\p{M}|\p{Emoji_Modifier}|\u200d.)*/gsu);
  let [end, unitsEnd] = [0, 0];
  return characters.map((character) => {
    const [start, unitsStart] = [end, unitsEnd];
    end += Array.from(character).length;
    unitsEnd += character.length;
    return { start, end, unitsStart, unitsEnd, blank: !character.trim(), element: h("span", {}, character) };
  });
}

export class TextView {
  constructor(prompt) {
    this.prompt = prompt;
    this.cells = cellsOf(prompt.text);
    this.cellAt = this.cells.flatMap((cell) => Array(cell.end - cell.start).fill(cell));
    const chinese = /\p{Script=Han}/u.test(prompt.text) && !/[\u3040-\u30ff]/.test(prompt.text);
    this.element = h("div.text", { dir: "auto", lang: chinese ? "zh-Hans" : "", translate: "no" });
    for (const cell of this.cells) this.element.append(cell.element);
    this.paint([]);
  }

  within({ start, end }) {
    return [...new Set(this.cellAt.slice(start, end))];
  }

  paint(marks, { selection = null, proposed = [] } = {}) {
    for (const { element } of this.cells) {
      if (!element.className) continue;
      element.className = "";
      delete element.dataset.tag;
    }
    const draw = (extent, classes, tag) => {
      const cells = this.within(extent);
      for (const { element } of cells) element.classList.add(...classes);
      if (tag) cells[0].element.dataset.tag = tag;
      return cells;
    };
    const { predicate, roleset, labels, question } = this.prompt;
    if (predicate) draw({ start: predicate[0], end: predicate[1] }, ["predicate"], roleset);
    for (const piece of proposed.flatMap(piecesOf)) draw(piece, ["proposed"]);
    for (const mark of marks) {
      const tag = question === null || !labels.includes(mark.label) ? mark.label : null;
      for (const piece of piecesOf(mark)) {
        const cells = draw(piece, ["marked", colourOf(mark.label, labels)], tag);
        cells[0].element.classList.add("first");
        cells.at(-1).element.classList.add("last");
      }
    }
    if (selection) draw(selection, ["selected"]);
    return this;
  }
}

export class SelectableText extends TextView {
  // `onSelect` gets an extent or null. `markAt` names the mark under a click, which is then selected whole.
  constructor(prompt, { wholeWords, onSelect, markAt }) {
    super(prompt);
    Object.assign(this, { onSelect, markAt, anchor: null, head: null, touched: false });
    this.setWholeWords(wholeWords);
    this.element.classList.add("selectable");
    this.element.tabIndex = 0;
    this.element.addEventListener("pointerdown", (event) => {
      this.touched = event.pointerType !== "mouse";
      // Otherwise a drag that begins inside the last selection would carry its text away.
      getSelection().removeAllRanges();
    });
    this.element.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
    this.element.addEventListener("click", (event) => this.clicked(event));
    const follow = () => (this.element.isConnected ? this.dragged() : document.removeEventListener("selectionchange", follow));
    document.addEventListener("selectionchange", follow);
  }

  // The steps that a selection grows by: words, or single characters.
  setWholeWords(wholeWords) {
    const reach = new Map(wholeWords ? this.prompt.tokens.map(([start, end]) => [start, this.cellAt[end - 1].end]) : []);
    this.units = [];
    for (const cell of this.cells) {
      if (cell.blank) continue;
      let end = cell.end;
      for (let point = cell.start; point < cell.end; point++) end = Math.max(end, reach.get(point) ?? 0);
      const last = this.units.at(-1);
      if (last && cell.start < last.end) last.end = Math.max(last.end, end);
      else this.units.push({ start: cell.start, end });
    }
    this.anchor = this.head = null;
  }

  select(anchor, head, exactly = null) {
    Object.assign(this, { anchor, head, active: true });
    const [first, last] = [Math.min(anchor, head), Math.max(anchor, head)];
    this.onSelect(exactly ?? { start: this.units[first].start, end: this.units[last].end });
  }

  selectExtent(extent, exactly = null) {
    const first = this.units.findIndex((unit) => overlaps(unit, extent));
    if (first >= 0) this.select(first, this.units.findLastIndex((unit) => overlaps(unit, extent)), exactly);
  }

  // The place is remembered, so that the arrow keys go on from the last mark.
  clear() {
    this.active = false;
    getSelection().removeAllRanges();
  }

  dragged() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.getRangeAt(0).intersectsNode(this.element)) return false;
    const range = selection.getRangeAt(0);
    const unitsBefore = (node, offset) => {
      const before = new Range();
      before.setStart(this.element, 0);
      before.setEnd(node, offset);
      return before.toString().length;
    };
    const [from, to] = [unitsBefore(range.startContainer, range.startOffset), unitsBefore(range.endContainer, range.endOffset)];
    const cells = this.cells.filter((cell) => cell.unitsStart < to && from < cell.unitsEnd);
    if (cells.length) this.selectExtent({ start: cells[0].start, end: cells.at(-1).end });
    return true;
  }

  clicked(event) {
    if (this.dragged()) return;
    const cell = this.cells.find(({ element }) => element === event.target);
    const unit = cell ? this.units.findIndex((each) => overlaps(each, cell)) : -1;
    const awaitsLastWord = this.touched && this.active && this.anchor === this.head;
    const mark = cell && this.markAt(cell);
    if (unit >= 0 && this.active && (event.shiftKey || (awaitsLastWord && unit !== this.anchor))) {
      this.select(this.anchor, unit);
    } else if (mark) {
      this.selectExtent(mark, { start: mark.start, end: mark.end });
    } else if (unit >= 0 && !awaitsLastWord) {
      this.select(unit, unit);
    } else if (!(this.touched && unit < 0)) {
      this.clear();
      this.onSelect(null);
    }
  }

  key(event) {
    const last = this.units.length - 1;
    const ahead = getComputedStyle(this.element).direction === "rtl" ? -1 : 1;
    const moves = {
      ArrowRight: () => this.head + ahead,
      ArrowLeft: () => this.head - ahead,
      ArrowDown: () => this.lineAway(1),
      ArrowUp: () => this.lineAway(-1),
      Home: () => 0,
      End: () => last,
    };
    if (!(event.key in moves) || last < 0) return false;
    const head = this.head === null && event.key !== "End" ? 0 : Math.max(0, Math.min(moves[event.key](), last));
    getSelection().removeAllRanges();
    this.select(event.shiftKey && this.active ? this.anchor : head, head);
    this.cellAt[this.units[head].start].element.scrollIntoView({ block: "nearest" });
    return true;
  }

  lineAway(step) {
    const box = (unit) => this.cellAt[this.units[unit].start].element.getBoundingClientRect();
    const here = box(this.head);
    let best = null;
    for (let unit = this.head + step; this.units[unit]; unit += step) {
      const there = box(unit);
      if (Math.abs(there.top - here.top) < here.height) continue;
      if (best && Math.abs(there.top - best.top) >= here.height) break;
      const distance = Math.abs(there.left - here.left);
      if (!best || distance < best.distance) best = { unit, distance, top: there.top };
    }
    return best?.unit ?? this.head;
  }
}
