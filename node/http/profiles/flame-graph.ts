import { describeCall } from "../../coordinator/admin/thread-samples.js";
import { callees, type CallTree } from "./call-tree.js";

const WIDTH = 1600;
const ROW_HEIGHT = 17;
const CHARACTER_WIDTH = 6.7;
const LEAST_WIDTH = 0.5;

/** XML has no way to write most control characters. */
function escaped(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\uFFFE\uFFFF]/gu, "?").replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

/** Wasm is green, the runtime grey, and JavaScript has a warm hue by file. */
function colour({ file }: CallTree): string {
  if (file.startsWith("wasm:")) return "hsl(110,50%,70%)";
  if (file === "" || file.startsWith("node:")) return "hsl(210,15%,80%)";
  return `hsl(${Buffer.from(file).reduce((sum, byte) => sum + byte, 0) % 55},85%,70%)`;
}

/** An SVG without scripts. Callers are above their callees, and width is time. */
export function flameGraph(root: CallTree, title: string): string {
  const scale = WIDTH / (root.totalMillis || 1);
  const boxes: string[] = [];
  let rows = 1;
  const draw = (tree: CallTree, x: number, row: number): void => {
    const width = tree.totalMillis * scale;
    if (width < LEAST_WIDTH) return;
    rows = Math.max(rows, row + 1);
    const share = ((100 * width) / WIDTH).toFixed(1);
    const label = tree.name.slice(0, Math.max(0, Math.floor((width - 4) / CHARACTER_WIDTH)));
    boxes.push(
      `<g transform="translate(${x.toFixed(1)},${row * ROW_HEIGHT})">` +
        `<title>${escaped(describeCall(tree))}: ${tree.totalMillis.toFixed(1)} ms, ${share}%</title>` +
        `<rect width="${width.toFixed(1)}" height="${ROW_HEIGHT - 1}" fill="${colour(tree)}" stroke="white" stroke-width="0.3"/>` +
        `<text x="2" y="12">${escaped(label)}</text></g>`,
    );
    for (const callee of callees(tree)) {
      draw(callee, x, row + 1);
      x += callee.totalMillis * scale;
    }
  };
  draw(root, 0, 1);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${rows * ROW_HEIGHT}" font-family="monospace" font-size="11">`,
    `<rect width="100%" height="100%" fill="white"/><text x="2" y="12">${escaped(title)}</text>`,
    ...boxes,
    "</svg>\n",
  ].join("\n");
}
