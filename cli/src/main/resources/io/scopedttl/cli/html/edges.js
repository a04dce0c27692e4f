/** Joins a graph's boxes. An edge keeps to the gaps between them, and so crosses no label. */
function drawEdges(graph) {
  const gap = parseFloat(getComputedStyle(graph).rowGap);
  const cells = [...graph.querySelectorAll('.operator')].map(box => ({
    box, row: Number(box.style.gridRowStart),
    left: box.offsetLeft, top: box.offsetTop, width: box.offsetWidth, bottom: box.offsetTop + box.offsetHeight,
  }));
  const floors = [];
  cells.forEach(cell => floors[cell.row] = Math.max(floors[cell.row] ?? 0, cell.bottom));

  // The long edges of one operator share a lane, and those of the next take another.
  const lanes = new Map();
  const laneOf = cell => {
    lanes.set(cell, lanes.get(cell) ?? gap * [.4, .25, .55][lanes.size % 3]);
    return lanes.get(cell);
  };

  function route(from, to, endX) {
    const startX = from.left + from.width / 2;
    const floor = floors[from.row];
    const start = `M${startX} ${from.bottom}`;
    if (to.row === from.row + 1 && Math.abs(to.left - from.left) < 2 * to.width) {
      const middle = floor + gap * .4;
      return `${start}V${floor}C${startX} ${middle} ${endX} ${middle} ${endX} ${to.top - 6}V${to.top}`;
    }
    const lane = laneOf(from);
    const side = from.left > to.left || (from.left === to.left && endX > startX) ? to.left + to.width : to.left - gap;
    const detour = to.row === from.row + 1 ? '' : `H${side + lane}V${to.top - gap + lane}`;
    return `${start}V${floor + lane}${detour}H${endX}V${to.top}`;
  }

  graph.querySelector('svg').replaceChildren(...cells.flatMap(to =>
    JSON.parse(to.box.dataset.inputs).map((id, input, inputs) => {
      const path = document.createElementNS('http://www.w3.org/2000/svg', 'path');
      path.setAttribute('d', route(cells[id], to, to.left + to.width * (input + 1) / (inputs.length + 1)));
      path.classList.toggle('updates', cells[id].box.classList.contains('updates'));
      path.dataset.ends = `${id} ${to.box.dataset.id}`;
      return path;
    })));
}
