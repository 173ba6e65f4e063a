// Elements and text. Users' text only ever enters the page as a text node.

const INK = "#1f2430";
const MUTED = "#667080";
const FAINT = "#e4e7eb";
const FONT = "Arial, Helvetica, sans-serif";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} text
 * @param {string} title
 * @param {() => void} onclick
 */
function button(text, title, onclick) {
  return make("button", { title, ariaLabel: title, onclick }, text);
}

/**
 * @param {string} title
 * @param {string[]} choices
 * @param {number} chosen
 * @param {(index: number) => void} onchange
 */
function menu(title, choices, chosen, onchange) {
  const select = make("select", { title, ariaLabel: title }, ...choices.map((text) => new Option(text)));
  select.selectedIndex = chosen;
  select.onchange = () => onchange(select.selectedIndex);
  return select;
}

/**
 * Adds a titled box to the views.
 * @param {string} title
 * @param {string} stage
 * @param {HTMLElement} body
 */
function addCard(title, stage, body) {
  const header = make("header", {}, make("h3", {}, `${title} `, make("small", {}, stage)));
  const card = make("div", { className: "card" }, header, body);
  card.dataset.stage = stage;
  byId("views", HTMLElement).append(card);
  return { card, header };
}

/** @param {HTMLCanvasElement} canvas */
function penOf(canvas) {
  const pen = canvas.getContext("2d");
  if (!pen) throw new Error("this browser cannot draw");
  return pen;
}

/**
 * Sets one line of text, centred on `y`.
 * @param {Pen} pen
 * @param {string} text
 * @param {Point} at
 * @param {{align?: CanvasTextAlign, color?: string, size?: number, angle?: number, halo?: boolean}} style
 */
function write(pen, text, [x, y], { align = "left", color = INK, size = 11, angle = 0, halo = false } = {}) {
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  Object.assign(pen, {
    font: `${size}px ${FONT}`,
    textAlign: align,
    textBaseline: "middle",
    fillStyle: color,
  });
  if (halo) {
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 3, lineJoin: "round" });
    pen.strokeText(text, 0, 0);
  }
  pen.fillText(text, 0, 0);
  pen.restore();
}

/**
 * About how wide the longest of some labels is, up to `most`.
 * @param {Pen} pen
 * @param {string[]} labels
 * @param {number} most
 */
function widest(pen, labels, most) {
  pen.font = `11px ${FONT}`;
  const length = labels.reduce((longest, label) => Math.max(longest, label.length), 0);
  const longest = labels.filter((label) => label.length >= 0.8 * length).slice(0, 300);
  return Math.min(most, Math.max(0, ...longest.map((label) => pen.measureText(label).width)));
}

/**
 * A label cut to a width, with an ellipsis for what is lost.
 * @param {Pen} pen
 * @param {string} label
 * @param {number} room
 */
function shortened(pen, label, room) {
  let text = label;
  for (let kept = Math.min(label.length, 200); kept > 1 && widest(pen, [text], Infinity) > room + 1; kept--) {
    text = `${label.slice(0, kept - 1)}…`;
  }
  return text;
}

/** @param {string | number | null} cell */
function cellText(cell) {
  if (typeof cell !== "number") return cell ?? "NA";
  return Math.abs(cell) >= 1000 ? cell.toLocaleString("en") : String(Number(cell.toPrecision(4)));
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
function clamp(value, low, high) {
  return Math.max(low, Math.min(high, value));
}

/** @param {string} base64 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

/**
 * Offers a file with one name a line.
 * @param {string} download
 * @param {string[]} names
 */
function saveList(download, names) {
  const href = URL.createObjectURL(new Blob([`${names.join("\n")}\n`], { type: "text/plain" }));
  make("a", { href, download }).click();
  URL.revokeObjectURL(href);
}

/**
 * Shows what is under the pointer, or hides the tooltip.
 * @param {Hit | null} hit
 * @param {MouseEvent} event
 */
function showTooltip(hit, { clientX, clientY }) {
  const tooltip = byId("tooltip", HTMLElement);
  tooltip.hidden = !hit;
  if (!hit) return;
  const details = hit.details.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]);
  tooltip.replaceChildren(make("strong", {}, hit.title), make("dl", {}, ...details));
  const { offsetWidth, offsetHeight } = tooltip;
  const fitsRight = clientX + offsetWidth + 30 < innerWidth;
  tooltip.style.left = `${fitsRight ? clientX + 16 : Math.max(0, clientX - offsetWidth - 16)}px`;
  tooltip.style.top = `${clamp(clientY + 12, 0, innerHeight - offsetHeight - 6)}px`;
}
