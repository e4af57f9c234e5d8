const [WIDTH, LEFT, RIGHT, TOP, LINE] = [760, 130, 700, 64, 26];
const [WINS, LOSES] = ["#0b6bcb", "#d9480f"];

const text = (x, y, words, attributes = "") => `<text x="${x}" y="${y}" ${attributes}>${words}</text>`;

/** An SVG with a line for each `{ name, ratio, rows }`: a bar for its mean and a dot for each row's ratio. */
export function chart(groups) {
  const powers = groups.flatMap(({ rows }) => rows.map(Math.log2));
  const [least, most] = [Math.min(-1, Math.floor(Math.min(...powers))), Math.ceil(Math.max(...powers))];
  const x = (ratio) => Math.round(LEFT + ((RIGHT - LEFT) * (Math.log2(ratio) - least)) / (most - least));
  const colour = (ratio) => (ratio < 1 ? LOSES : WINS);
  const bottom = TOP + LINE * groups.length;
  const parts = [
    text(LEFT, 24, "Times better than OpenSearch", 'font-size="15" font-weight="bold"'),
    text(LEFT, 44, "A bar is a group's geometric mean, and a dot one of its rows. Left of 1, Trawl loses."),
  ];
  for (let power = least; power <= most; power++) {
    parts.push(`<path d="M${x(2 ** power)} ${TOP}V${bottom}" stroke="${power === 0 ? "#666" : "#ddd"}"/>`);
    parts.push(text(x(2 ** power), bottom + 18, 2 ** power, 'text-anchor="middle"'));
  }
  groups.forEach(({ name, ratio, rows }, i) => {
    const y = TOP + LINE * (i + 0.5);
    parts.push(text(LEFT - 10, y + 4, name, 'text-anchor="end"'), text(RIGHT + 14, y + 4, ratio.toFixed(2)));
    parts.push(`<path d="M${x(1)} ${y}H${x(ratio)}" stroke="${colour(ratio)}" stroke-width="16" opacity="0.3"/>`);
    for (const row of rows) parts.push(`<circle cx="${x(row)}" cy="${y}" r="3" fill="${colour(row)}"/>`);
  });
  const height = bottom + 32;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="13">`,
    `<rect width="${WIDTH}" height="${height}" fill="white"/>`,
    ...parts,
    "</svg>\n",
  ].join("\n");
}
