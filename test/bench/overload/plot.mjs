const [WIDTH, HEIGHT] = [760, 380];
const [LEFT, RIGHT, TOP, BOTTOM] = [60, 740, 80, 330];
const COLOURS = ["#0b6bcb", "#d9480f"];

const text = (x, y, words, attributes = "") => `<text x="${x}" y="${y}" ${attributes}>${words}</text>`;

/** Each series is `{ label, shares }`: what was sustained in each period, as a share of that server's best. */
export function plot(title, series, periodSeconds) {
  const seconds = periodSeconds * series[0].shares.length;
  const highest = Math.max(1.2, ...series.flatMap(({ shares }) => shares));
  const x = (second) => (LEFT + ((RIGHT - LEFT) * second) / seconds).toFixed(1);
  const y = (share) => (BOTTOM - ((BOTTOM - TOP) * share) / highest).toFixed(1);
  const parts = [text(LEFT, 24, title, 'font-size="15" font-weight="bold"')];
  for (let percent = 0; percent <= 100 * highest; percent += 20) {
    const level = y(percent / 100);
    parts.push(`<path d="M${LEFT} ${level}H${RIGHT}" stroke="${percent === 100 ? "#666" : "#ddd"}"/>`);
    parts.push(text(LEFT - 8, Number(level) + 4, `${percent}%`, 'text-anchor="end"'));
  }
  const step = periodSeconds * Math.ceil(seconds / periodSeconds / 8);
  for (let second = 0; second <= seconds; second += step)
    parts.push(text(x(second), BOTTOM + 18, second, 'text-anchor="middle"'));
  parts.push(text((LEFT + RIGHT) / 2, BOTTOM + 40, "seconds", 'text-anchor="middle"'));
  series.forEach(({ label, shares }, i) => {
    const points = shares.map((share, period) => `${x((period + 0.5) * periodSeconds)},${y(share)}`);
    parts.push(`<polyline points="${points.join(" ")}" fill="none" stroke="${COLOURS[i]}" stroke-width="2"/>`);
    parts.push(text(LEFT, 46 + 18 * i, label, `fill="${COLOURS[i]}"`));
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${HEIGHT}" font-family="sans-serif" font-size="13">`,
    `<rect width="${WIDTH}" height="${HEIGHT}" fill="white"/>`,
    ...parts,
    "</svg>\n",
  ].join("\n");
}
