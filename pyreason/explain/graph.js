// Draws a proof as a graph, from its tree in the page. No function recurses, as a proof may be very deep.

const GAP = { across: 20, down: 44 };

// The item that spells a step out. A tree repeats its leaves, so the first of equal leaves stands for all.
function stepOf(item, leaves) {
  const link = item.querySelector(":scope > .step > a");
  if (link) return document.getElementById(link.hash.slice(1));
  if (item.firstElementChild.matches("details")) return item;
  if (!leaves.has(item.textContent)) leaves.set(item.textContent, item);
  return leaves.get(item.textContent);
}

// Each distinct step once, before all of its premises.
function nodesUnder(root) {
  const nodes = new Map(), leaves = new Map(), finished = [], pending = [[stepOf(root, leaves), false]];
  while (pending.length) {
    const [item, isExpanded] = pending.pop();
    if (isExpanded) {
      finished.push(nodes.get(item));
    } else if (!nodes.has(item)) {
      const branches = [...item.querySelector(":scope > details > ul")?.children ?? []];
      const premises = [...new Set(branches.map(branch => stepOf(branch, leaves)))];
      const step = item.firstElementChild.querySelector("summary") ?? item.firstElementChild;
      nodes.set(item, { item, step, premises, level: 0 });
      pending.push([item, true]);
      for (const premise of [...premises].reverse()) pending.push([premise, false]);
    }
  }
  for (const node of finished) node.premises = node.premises.map(item => nodes.get(item));
  return finished.reverse();
}

function copies(step, selector) {
  return [...step.querySelectorAll(selector)].map(part => part.cloneNode(true));
}

function boxOf({ item, step }) {
  const box = document.createElement("div");
  box.className = `node ${item.className}`;
  box.append(...copies(step, ".logic, .english"), document.createElement("br"), ...copies(step, ".kind, .source"));
  return box;
}

function legendOf(nodes) {
  const rules = nodes.filter(({ step }) => step.querySelector(".clause")), legend = document.createElement("footer");
  const distinct = new Map(rules.map(({ step }) => [step.querySelector(".clause").textContent, step]));
  for (const step of distinct.values()) legend.append(...copies(step, ".source, .clause"));
  return legend;
}

// A shared step hangs under the lowest step that uses it, so the layout is that of a tree and all arrows point up.
function layOut(nodes) {
  for (const node of nodes) {
    for (const premise of node.premises) {
      if (premise.level <= node.level) Object.assign(premise, { level: node.level + 1, owner: node });
    }
  }
  const heights = [], tops = [0];
  for (const node of [...nodes].reverse()) {
    node.owned = node.premises.filter(premise => premise.owner === node);
    node.ownedSpan = node.owned.reduce((sum, premise) => sum + premise.span + GAP.across, -GAP.across);
    node.span = Math.max(node.width, node.ownedSpan);
    heights[node.level] = Math.max(heights[node.level] ?? 0, node.height);
  }
  heights.forEach((height, level) => tops.push(tops[level] + height + GAP.down));
  nodes[0].x = nodes[0].span / 2;
  for (const node of nodes) {
    node.y = tops[node.level];
    let left = node.x - node.ownedSpan / 2;
    for (const premise of node.owned) {
      premise.x = left + premise.span / 2;
      left += premise.span + GAP.across;
    }
  }
  return { width: nodes[0].span, height: tops.at(-1) - GAP.down };
}

function arrowsInto(node) {
  const bottom = node.y + node.height, ordered = [...node.premises].sort((left, right) => left.x - right.x);
  return ordered.map((premise, place) => {
    const x = node.x + node.width * ((place + 1) / (ordered.length + 1) - 0.5), bend = bottom + GAP.down / 2;
    const curve = `M${premise.x} ${premise.y}C${premise.x} ${bend} ${x} ${bend + 8} ${x} ${bottom + 7}`;
    const style = node.item.classList.contains("weak") ? "dashed" : "";
    return `<path class="${style}" d="${curve}"/><path class="head" d="M${x} ${bottom}l4 7h-8z"/>`;
  }).join("");
}

function drawGraph(frame, tree) {
  const nodes = nodesUnder(tree.firstElementChild), canvas = document.createElement("div");
  for (const node of nodes) canvas.append(node.box = boxOf(node));
  frame.replaceChildren(canvas, legendOf(nodes));
  for (const node of nodes) Object.assign(node, { width: node.box.offsetWidth, height: node.box.offsetHeight });
  const { width, height } = layOut(nodes);
  for (const { box, x, y, width } of nodes) box.style.cssText = `left: ${x - width / 2}px; top: ${y}px`;
  canvas.style.cssText = `width: ${width + 1}px; height: ${height + 1}px`;
  canvas.insertAdjacentHTML("afterbegin", `<svg>${nodes.map(arrowsInto).join("")}</svg>`);
  // Shrink to fit, but only as far as it stays readable.
  canvas.style.zoom = Math.max(0.7, Math.min(1, (frame.clientWidth - 2) / (width + 1)));
  frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2;
}
