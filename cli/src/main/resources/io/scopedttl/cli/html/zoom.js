/** The scale of one graph. Its pane scrolls, which leaves arrow keys and touch to the browser. */
class Zoom {
  static STEP = 1.4;
  static LARGEST = 3;
  static READABLE = .85;

  constructor(figure) {
    this.pane = figure.querySelector('.pane');
    this.sheet = figure.querySelector('.sheet');
    this.graph = figure.querySelector('.graph');
    this.percent = figure.querySelector('output');
    this.scale = this.smallest = 1;
    this.measure();
    addEventListener('resize', () => this.measure());

    const actions = {in: () => this.to(this.scale * Zoom.STEP), out: () => this.to(this.scale / Zoom.STEP), fit: () => this.to(0)};
    figure.querySelectorAll('button').forEach(button => button.addEventListener('click', actions[button.name]));
    this.keys = {'+': actions.in, '=': actions.in, '-': actions.out, '0': actions.fit};
    this.pane.addEventListener('wheel', event => {
      if (event.ctrlKey || event.metaKey) {
        event.preventDefault();
        // A pinch comes as many small turns, a mouse's notch as one large one.
        const steps = Math.max(-1, Math.min(1, -event.deltaY / 30));
        this.to(this.scale * Zoom.STEP ** steps, event);
      }
    }, {passive: false});
    this.pane.addEventListener('dblclick', event => this.to(Math.max(1, this.scale * Zoom.STEP), event));
    this.panByDragging();
  }

  /** Sizes the pane for the whole graph, and leaves a graph that was zoomed as it is. */
  measure() {
    const wasFitted = this.scale === this.smallest;
    const widthScale = Math.min(1, (this.pane.offsetWidth - 1) / this.graph.offsetWidth);
    this.pane.style.height = `${Math.max(Math.min(this.graph.offsetHeight, 400), this.graph.offsetHeight * widthScale)}px`;
    this.smallest = Math.min(widthScale, this.pane.offsetHeight / this.graph.offsetHeight);
    this.to(wasFitted ? 0 : this.scale);
  }

  /** What is at the given point, or else in the middle, stays there. */
  to(scale, point = middleOf(this.pane)) {
    const before = this.graph.getBoundingClientRect();
    this.scale = Math.max(this.smallest, Math.min(scale, Zoom.LARGEST));
    this.graph.style.transform = `scale(${this.scale})`;
    this.graph.style.setProperty('--scale', this.scale);
    this.sheet.style.width = `${this.graph.offsetWidth * this.scale}px`;
    this.sheet.style.height = `${this.graph.offsetHeight * this.scale}px`;
    this.pane.classList.toggle('fitted', this.scale === this.smallest);
    this.percent.value = `${Math.round(this.scale * 100)}%`;
    const after = this.graph.getBoundingClientRect();
    this.pane.scrollBy(
      after.x + (point.x - before.x) * after.width / before.width - point.x,
      after.y + (point.y - before.y) * after.height / before.height - point.y);
  }

  /** Brings a box to the middle, large enough to read. */
  show(box) {
    this.to(this.scale < Zoom.READABLE ? 1 : this.scale);
    const [from, to] = [middleOf(box), middleOf(this.pane)];
    this.pane.scrollBy(from.x - to.x, from.y - to.y);
  }

  panByDragging() {
    let grip = null;
    this.pane.addEventListener('pointerdown', event => {
      const onScrollbar = event.target === this.pane
        && (event.offsetX >= this.pane.clientWidth || event.offsetY >= this.pane.clientHeight);
      grip = onScrollbar || event.pointerType === 'touch'
        ? null : {x: event.x, y: event.y, left: this.pane.scrollLeft, top: this.pane.scrollTop};
    });
    addEventListener('pointerup', () => grip = null);
    this.pane.addEventListener('pointermove', event => {
      const held = grip && event.buttons === 1;
      if (held && (this.pane.hasPointerCapture(event.pointerId) || Math.hypot(event.x - grip.x, event.y - grip.y) > 4)) {
        // With the pointer captured, the end of a drag is no click on a box.
        this.pane.setPointerCapture(event.pointerId);
        this.pane.scrollTo(grip.left + grip.x - event.x, grip.top + grip.y - event.y);
      }
    });
  }
}

function middleOf(element) {
  const {x, y, width, height} = element.getBoundingClientRect();
  return {x: x + width / 2, y: y + height / 2};
}
