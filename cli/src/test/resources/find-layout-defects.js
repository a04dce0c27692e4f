// The body of a function that returns the layout defects of the graphs at any scale: clipped labels,
// overlapping boxes, and edges that cross a box.
const defects = [];
for (const graph of document.querySelectorAll('.graph')) {
  const boxes = [...graph.querySelectorAll('.operator')]
      .map(box => ({box, name: box.textContent, rect: box.getBoundingClientRect()}));
  const intersects = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  for (const {box, name, rect} of boxes) {
    const text = document.createRange();
    text.selectNodeContents(box);
    const ink = text.getBoundingClientRect();
    if (ink.left < rect.left || ink.right > rect.right || ink.top < rect.top || ink.bottom > rect.bottom) {
      defects.push('clipped: ' + name);
    }
    if (boxes.some(other => other.box !== box && intersects(other.rect, rect))) {
      defects.push('overlaps: ' + name);
    }
  }
  const insides = boxes.map(({box}) => ({
    left: box.offsetLeft + 1, right: box.offsetLeft + box.offsetWidth - 1,
    top: box.offsetTop + 1, bottom: box.offsetTop + box.offsetHeight - 1}));
  for (const edge of graph.querySelectorAll('path')) {
    for (let at = edge.getTotalLength(); at > 0; at -= 30) {
      const {x, y} = edge.getPointAtLength(at);
      if (insides.some(inside => intersects(inside, {left: x, right: x, top: y, bottom: y}))) {
        defects.push('crosses a box: ' + edge.dataset.ends);
      }
    }
  }
}
return defects;
