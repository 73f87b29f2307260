// Names come from users, so they enter the page through textContent only.

const [contents, ...frameScripts] = document.querySelectorAll('script[type="application/json"]');
const report = JSON.parse(contents.textContent);
const labels = new Map(report.labels);
const byId = (id) => document.getElementById(id);
const percent = (share) => `${Math.round(100 * share)}%`;
const cssColor = (label) => `rgb(${labels.get(label).color})`;
const isA = (object, label) => object.label === label || Object.hasOwn(object.ancestors, label);
const [OUTLINE, SHADE, CLEAR] = [[255, 255, 255, 220], [0, 0, 0, 150], [0, 0, 0, 0]];
const TINT = 115;

let frame = null;

function element(tag, text = "", ...children) {
  const made = document.createElement(tag);
  made.textContent = text;
  made.append(...children);
  return made;
}

async function unpack(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Int32Array(await new Response(stream).arrayBuffer());
}

async function show(index) {
  if (!frameScripts[index]) return;
  byId("frames").selectedIndex = index;
  const data = JSON.parse(frameScripts[index].textContent);
  const photo = Object.assign(new Image(), { src: data.picture });
  const [regions, leaves] = await Promise.all([unpack(data.regions), unpack(data.leaves), photo.decode()]);
  if (byId("frames").selectedIndex !== index) return;
  frame = { ...data, regions, leaves, objects: new Map(data.objects.map((object) => [object.id, object])) };
  byId("photo").src = data.picture;
  Object.assign(byId("overlay"), { width: photo.width, height: photo.height });
  byId("timings").textContent = `${data.objects.length} regions, ${Math.round(data.timings_ms.total ?? 0)} ms`;
  frame.rows = drawLabelTree();
  frame.boxes = drawSegmentTree();
  point();
  document.body.dataset.frame = data.frame;
}

// The picture

// Tints the regions or leaves. Given `isLit`, it shades all but the pixels for which that holds.
function paint(isLit) {
  const canvas = byId("overlay");
  const view = document.querySelector("#views :checked").value;
  const ids = view === "segments" ? frame.leaves : frame.regions;
  const tints = new Map([...frame.objects].map(([id, object]) => [id, [...labels.get(object.label).color, TINT]]));
  const tintOf = (id) => (view === "labels" ? tints.get(id) : id >= 0 && [id * 97 % 256, id * 57 % 256, id * 151 % 256, TINT]);
  const image = new ImageData(canvas.width, canvas.height);
  for (let at = 0; at < ids.length; at++) {
    const onEdge = (at % canvas.width && ids[at] !== ids[at - 1]) || (at >= canvas.width && ids[at] !== ids[at - canvas.width]);
    let color = view === "photo" ? CLEAR : onEdge ? OUTLINE : tintOf(ids[at]) || CLEAR;
    if (isLit) color = isLit(at) ? (onEdge ? color : CLEAR) : SHADE;
    image.data.set(color, 4 * at);
  }
  canvas.getContext("2d").putImageData(image, 0, 0);
}

// Shows one thing everywhere: its pixels, its chain of labels, and its place in both trees.
function point({ isLit, chain = [], detail = "Point at the picture, or at either tree.", node = -1 } = {}) {
  paint(isLit);
  byId("chain").replaceChildren(
    ...chain.map(([name, confidence]) => element("li", confidence === undefined ? name : `${name} ${percent(confidence)}`)),
  );
  byId("detail").textContent = detail;
  document.querySelectorAll(".pointed").forEach((marked) => marked.classList.remove("pointed"));
  chain.forEach(([name]) => frame.rows.get(name)?.classList.add("pointed"));
  for (; node >= 0; node = frame.parent[node]) frame.boxes[node].classList.add("pointed");
}

function pointAtPixel(event) {
  const canvas = event.target;
  const cell = (offset, shown, size) => Math.min(Math.max(Math.floor(offset / shown * size), 0), size - 1);
  const row = cell(event.offsetY, canvas.clientHeight, canvas.height);
  const at = row * canvas.width + cell(event.offsetX, canvas.clientWidth, canvas.width);
  const object = frame.objects.get(frame.regions[at]);
  if (!object) return point({ detail: "No label here.", node: frame.leaves[at] });
  const ids = document.querySelector("#views :checked").value === "segments" ? frame.leaves : frame.regions;
  const metres = (values, joint) => `${values.map((value) => value.toFixed(2)).join(joint)} m`;
  point({
    isLit: (other) => ids[other] === ids[at],
    chain: [[object.label, object.confidence], ...labels.get(object.label).ancestors.map((name) => [name, object.ancestors[name]])],
    detail: object.position
      ? `At ${metres(object.position, ", ")} in the ${frame.position_frame} frame; ${metres(object.size, " × ")}.`
      : "No depth was measured on it.",
    node: frame.leaves[at],
  });
}

// The label tree: the part of the hierarchy that this frame uses

function drawLabelTree() {
  const objects = [...frame.objects.values()];
  const [rows, lists] = [new Map(), new Map()];
  const listUnder = (name) => {
    if (name === undefined) return byId("labels");
    if (!lists.has(name)) {
      rows.set(name, labelRow(name, objects));
      lists.set(name, element("ul"));
      listUnder(labels.get(name).ancestors[0]).append(element("li", "", rows.get(name), lists.get(name)));
    }
    return lists.get(name);
  };
  byId("labels").replaceChildren();
  const present = new Set(objects.map((object) => object.label));
  [...labels.keys()].filter((name) => present.has(name)).forEach(listUnder);
  return rows;
}

function labelRow(name, objects) {
  const count = objects.filter((object) => object.label === name).length;
  const swatch = element("i");
  if (count) swatch.style.background = cssColor(name);
  const row = element("div", "", swatch, element("span", name), count > 1 ? ` ×${count}` : "");
  const ids = new Set(objects.filter((object) => isA(object, name)).map((object) => object.id));
  row.tabIndex = 0;
  row.onpointerenter = row.onfocus = () => point({
    isLit: (at) => ids.has(frame.regions[at]),
    chain: [name, ...labels.get(name).ancestors].map((link) => [link]),
    detail: `Regions with this label or one below it: ${ids.size}.`,
  });
  return row;
}

// The segment tree: a box per node, as wide as its leaves, under its parent

// The pixel count of each node by label. Children come before their parents.
function countLabels() {
  const counts = frame.parent.map(() => new Map());
  const add = (node, label, pixels) => counts[node].set(label, (counts[node].get(label) ?? 0) + pixels);
  frame.leaves.forEach((leaf, at) => leaf >= 0 && add(leaf, frame.objects.get(frame.regions[at])?.label ?? "unknown", 1));
  frame.parent.forEach((parent, node) => parent >= 0 && counts[node].forEach((pixels, label) => add(parent, label, pixels)));
  return counts;
}

function drawSegmentTree() {
  const { parent } = frame;
  const counts = countLabels();
  const pixels = counts.map((count) => [...count.values()].reduce((sum, more) => sum + more, 0));
  const width = parent.map(() => 0);
  parent.forEach((above, node) => {
    width[node] ||= Math.sqrt(pixels[node]); // The square root keeps small leaves wide enough to point at.
    if (above >= 0) width[above] += width[node];
  });
  const [boxes, level, free] = [[], new Map([[-1, -1]]), new Map([[-1, 0]])];
  for (let node = parent.length - 1; node >= 0; node--) {
    const left = free.get(parent[node]);
    free.set(parent[node], left + width[node]).set(node, left);
    level.set(node, level.get(parent[node]) + 1);
    const [label] = [...counts[node]].sort((a, b) => b[1] - a[1])[0] ?? ["unknown"];
    boxes[node] = document.createElementNS(byId("segments").namespaceURI, "rect");
    const shape = { x: left, y: level.get(node), width: width[node], height: 1, fill: cssColor(label) };
    Object.entries(shape).forEach(([key, value]) => boxes[node].setAttribute(key, value));
    boxes[node].onpointerenter = () => pointAtSegment(node, label, pixels[node]);
  }
  byId("segments").setAttribute("viewBox", `0 0 ${free.get(-1) || 1} ${Math.max(5, ...level.values()) + 1}`);
  byId("segments").replaceChildren(...boxes);
  return boxes;
}

function pointAtSegment(node, label, pixels) {
  const inside = new Set([node]);
  for (let below = node - 1; below >= 0; below--) if (inside.has(frame.parent[below])) inside.add(below);
  const kind = inside.size > 1 ? `${(inside.size + 1) / 2} leaves, cut cost ${frame.cut_cost[node]}` : "a leaf";
  point({
    isLit: (at) => inside.has(frame.leaves[at]),
    chain: [label, ...labels.get(label).ancestors].map((link) => [link]),
    detail: `Segment ${node}: ${kind}, ${percent(pixels / frame.leaves.length)} of the picture.`,
    node,
  });
}

// Controls

const step = (by) => show(byId("frames").selectedIndex + by);
document.title = byId("title").textContent = report.title;
report.frames.forEach((name) => byId("frames").append(element("option", name)));
byId("frames").onchange = () => step(0);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
document.onkeydown = ({ key, target }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (by && !target.matches("input, select")) step(by);
};
await show(0);
byId("overlay").onpointermove = byId("overlay").onpointerdown = pointAtPixel;
byId("views").onchange = () => point();
for (const id of ["overlay", "segments", "labels"]) {
  byId(id).onpointerleave = (event) => event.pointerType === "touch" || point();
}
