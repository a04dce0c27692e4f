/** Each word must occur. Numbers match whole, so "3d" does not find 13d, nor "line 2" line 20. */
function patternsOf(query) {
  return (query.match(/\bline\s+\d+|\S+/gi) ?? []).map(word => new RegExp(
    (/^\d/.test(word) ? '(?<!\\d)' : '')
      + word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/, ' ')
      + (/\d$/.test(word) ? '(?!\\d)' : ''), 'i'));
}

/** Marks the operators that match, keeps only their rows, and hands one at a time to `show`. */
function startSearch(operators, show, clear) {
  const [input, count, previous, next] = ['search', 'count', 'previous', 'next'].map(id => document.getElementById(id));
  let matches = [];
  let current = 0;

  function step(by) {
    if (matches.length) {
      current = (current + by + matches.length) % matches.length;
      count.value = `${current + 1} of ${matches.length}`;
      show(matches[current]);
    }
  }

  input.addEventListener('input', () => {
    const patterns = patternsOf(input.value);
    const searching = patterns.length > 0;
    matches = operators.filter(({box}) => searching && patterns.every(pattern => pattern.test(`${box.textContent} ${box.title}`)));
    const found = new Set(matches);
    for (const operator of operators) {
      operator.box.classList.toggle('match', found.has(operator));
      operator.rows.forEach(row => row.hidden = searching && !found.has(operator));
    }
    document.body.classList.toggle('searching', searching);
    previous.disabled = next.disabled = !matches.length;
    count.value = searching ? 'No match' : '';
    current = 0;
    clear();
    step(0);
  });
  input.addEventListener('keydown', event => {
    if (event.key === 'Enter' && !event.isComposing) {
      step(event.shiftKey ? -1 : 1);
    }
  });
  previous.addEventListener('click', () => step(-1));
  next.addEventListener('click', () => step(1));
}
