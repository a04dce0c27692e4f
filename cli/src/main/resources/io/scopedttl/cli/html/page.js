const lines = new Map([...document.querySelectorAll('li')].map(line => [line.dataset.name, line]));
const zooms = new Map();
const operators = [];
const operatorOf = new Map();

// A name that is too long for its box breaks between its parts, if it has any.
for (const label of document.querySelectorAll('.operator p:not(:last-child, :empty)')) {
  const parts = label.textContent.split(/(?<=[( ])/).flatMap(word => word.length > 26 ? word.split(/(?<=[_.])/) : word);
  label.replaceChildren(...parts.flatMap(part => [part, document.createElement('wbr')]));
}
document.querySelectorAll('.graph').forEach(drawEdges);
for (const figure of document.querySelectorAll('figure')) {
  const job = figure.closest('section');
  const zoom = new Zoom(figure);
  zooms.set(job, zoom);
  for (const box of figure.querySelectorAll('.operator')) {
    const operator = {box, zoom, rows: [...job.querySelectorAll(`tr[data-id="${box.dataset.id}"]`)]};
    operators.push(operator);
    [box, ...operator.rows].forEach(element => operatorOf.set(element, operator));
  }
}

function clearChoice() {
  document.querySelectorAll('.chosen').forEach(element => element.classList.remove('chosen'));
}

/** Marks an element's line of SQL, and for an operator its box, edges and rows. */
function choose(element) {
  clearChoice();
  const operator = operatorOf.get(element);
  const line = lines.get((operator?.box ?? element).dataset.line);
  line?.classList.add('chosen');
  line?.scrollIntoView({block: 'nearest'});
  if (operator) {
    const edges = [...operator.zoom.graph.querySelectorAll(`path[data-ends~="${operator.box.dataset.id}"]`)];
    [operator.box, ...operator.rows, ...edges].forEach(part => part.classList.add('chosen'));
    // Drawn last, they are not covered by others in their lane.
    edges.forEach(edge => edge.parentNode.append(edge));
  }
}

function show({box, zoom}) {
  choose(box);
  zoom.pane.closest('figure').scrollIntoView({block: 'nearest'});
  zoom.show(box);
}

document.addEventListener('click', event => {
  const element = event.target.closest('[data-line], [data-id]');
  if (element) {
    choose(element);
  }
});
document.addEventListener('dblclick', event => {
  const row = event.target.closest('tr[data-id]');
  if (row) {
    show(operatorOf.get(row));
  }
});
document.addEventListener('focusin', ({target}) => {
  if (target.matches('.operator:focus-visible')) {
    show(operatorOf.get(target));
  } else if (target.matches(':is([data-line], [data-id]):focus-visible')) {
    choose(target);
  }
});
document.addEventListener('keydown', event => {
  if (event.target.matches('input') || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  }
  if (event.key === '/') {
    event.preventDefault();
    document.getElementById('search').select();
  } else if (event.key === 'Enter' && operatorOf.has(event.target)) {
    show(operatorOf.get(event.target));
  } else {
    // The job that has the focus, or else the first in sight.
    const top = document.getElementById('jobs').getBoundingClientRect().top;
    const zoom = zooms.get(event.target.closest('section')) ?? [...zooms.values()].find(({pane}) => middleOf(pane).y > top);
    zoom?.keys[event.key]?.();
  }
});
startSearch(operators, show, clearChoice);
