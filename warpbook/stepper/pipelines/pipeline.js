// Follows stepper.js, for a launch that pipelines/scene.py describes. It adds the table of barriers,
// and the copies and multiplies in flight.

/** Undoes `_runs`. */
const expand = (runs) => runs.flatMap((first, i) => (i % 2 ? [] : Array.from({ length: runs[i + 1] }, (_, n) => first + n)));
const counted = (number, one, many) => `${number} ${number > 1 ? many : one}`;

// It takes the name over, so that `start` makes one of these.
Stepper = class extends Stepper {
  buildBar(bar) {
    // The bar stops wherever `barrier` is set, but the rest takes that for a __syncthreads().
    const { steps } = this;
    this.steps = steps.map((step) => ({ barrier: step.barrier || step.signalled.length > 0 || step.notes.length > 0 }));
    super.buildBar(bar);
    this.steps = steps;
  }

  buildStage(stage) {
    this.flights = this.flights.map(([thread, sources, targets, values, start, landing, curve]) => {
      return { thread, sources: expand(sources), targets: expand(targets), values, start, landing, curve };
    });
    const small = this.small.flatMap(([side, runs]) => expand(runs).map((cell) => [this.cells[cell], side]));
    for (const [cell, side] of small) cell.box.splice(2, 2, side, side);
    super.buildStage(stage);
    for (const [cell] of small) mark(cell.node, { small: true });
    const em = (length) => `${length / this.font}em`;
    this.gauges = this.gauges.map(([x, y]) => {
      const node = make("gauge", stage);
      Object.assign(node.style, { left: em(x), top: em(y), height: em(this.rowHeight - 2) });
      for (const width of this.columns) make("", node).style.width = em(width);
      return node;
    });
  }

  /** The step that is shown. The whole launch is shown as it ends. */
  get until() {
    return this.at || this.steps.length;
  }

  get flying() {
    return this.flights.filter(({ start, landing }) => start <= this.until && !(landing && landing <= this.until));
  }

  /** Also each barrier's row, now and a step ago, and what wgmma is working on. */
  replay() {
    const state = super.replay();
    const memory = this.cells.map((cell) => cell.start);
    let [rows, before, groups, multiplied] = [[], [], 0, []];
    this.steps.slice(0, this.until).forEach((step, i) => {
      for (const { targets, values, landing } of this.flights) if (landing === i + 1) targets.forEach((cell, n) => (memory[cell] = values[n]));
      for (const { targets, start } of this.flights) if (start === i + 1) for (const cell of targets) memory[cell] = "";
      for (const [, verb, cell, value] of step.links) if (verb) memory[cell] = value;
      before = [...rows];
      for (const [barrier, numbers, words, threads] of step.rows) rows[barrier] = { texts: [...numbers, words], threads };
      // Each group reads from the step that starts it until a wait leaves fewer in flight.
      if (step.groups > groups) multiplied.push(...Array.from({ length: step.groups - groups }, () => []));
      multiplied.at(-1)?.push(...step.multiplied);
      groups = step.groups ?? groups;
      multiplied = multiplied.slice(multiplied.length - groups);
    });
    return (this.state = { ...state, memory, rows, before, groups, multiplied: expand(multiplied.flat()) });
  }

  drawCells(memory, links, faults) {
    super.drawCells(memory, links, faults);
    const landed = this.flights.filter(({ landing }) => landing && (!this.at || landing === this.at));
    const flying = new Set(this.flying.flatMap((each) => each.targets));
    const copied = new Set([...landed.flatMap((each) => each.targets), ...this.flying.flatMap((each) => each.sources), ...this.state.multiplied]);
    this.cells.forEach(({ node }, i) => mark(node, { flying: flying.has(i), copied: copied.has(i) }));
    for (const cell of faults.flatMap((fault) => fault.cells)) mark(this.cells[cell].node, { bad: true });
  }

  drawThreads(step, state, links, faults) {
    const shown = super.drawThreads(step, state, links, faults);
    this.gauges.forEach((node, i) => {
      const [row, before] = [state.rows[i], state.before[i]];
      [...node.children].forEach((column, n) => {
        column.textContent = row?.texts[n] ?? "";
        mark(column, { now: step && column.textContent && row.texts[n] !== before?.texts[n] });
      });
      mark(node, { used: step?.signalled.includes(i), bad: faults.some((fault) => fault.barriers.includes(i)) });
      for (const thread of row?.threads ?? []) mark(this.threads[thread].node, { waits: true });
    });
    return shown;
  }

  drawWires(step, links, shuffles, faults) {
    const [only, { flying, cell, thread }] = [super.drawWires(step, links, shuffles, faults), this];
    for (const flight of this.flights) {
      const chosen = cell >= 0 ? [...flight.sources, ...flight.targets].includes(cell) : !step && (thread < 0 || thread === flight.thread);
      if (!chosen && (cell >= 0 || !step || !(flying.includes(flight) || flight.landing === this.at))) continue;
      const path = this.wires.appendChild(document.createElementNS(this.wires.namespaceURI, "path"));
      path.setAttribute("d", flight.curve);
      mark(path, { copy: true, flying: flying.includes(flight), past: !step });
    }
    return only;
  }

  deeds(thread, links, shuffles, changes) {
    const count = changes ? 0 : this.flights.filter((flight) => flight.thread === thread).length;
    const phrases = [count && `starts ${counted(count, "copy", "copies")}`, super.deeds(thread, links, shuffles, changes)];
    return phrases.filter(Boolean).join(", and ") || undefined;
  }

  tellLaunch(links, shuffles, shown, only) {
    super.tellLaunch(links, shuffles, shown, only);
    if (this.thread < 0) this.story.children[1].append(` ${this.key}`);
  }

  tellStep(step, shown) {
    super.tellStep(step, shown);
    const { story, flying, state } = this;
    const last = story.lastChild;
    if (step.ofCluster) last.previousSibling.textContent = "No thread goes on until the rest of its cluster has arrived.";
    for (const note of step.notes) last.before(say(story, note));
    const work = [flying.length && `${counted(flying.length, "copy", "copies")} (hatched)`, state.groups && `${counted(state.groups, "group", "groups")} of wgmma`].filter(Boolean);
    if (work.length) last.prepend(`In flight: ${listed(work)}. `);
  }

  tellCell(memory) {
    super.tellCell(memory);
    const { story, cell } = this;
    const events = this.flights.flatMap(({ thread, sources, targets, values, start, landing }) => {
      const [place, starts] = [targets.indexOf(cell), `${this.who(thread)} starts a copy`];
      if (place < 0) return sources.includes(cell) ? [[start, `${starts} from it`]] : [];
      return [[start, `${starts} to it`], ...(landing ? [[landing, `${values[place]} lands in it`]] : [])];
    });
    this.steps.forEach((step, i) => expand(step.multiplied).includes(cell) && events.push([i + 1, "a wgmma starts on it"]));
    if (!events.length) return;
    if (this.flying.some((each) => each.targets.includes(cell))) {
      story.firstChild.lastChild.textContent = story.firstChild.lastChild.textContent.replace("Nothing has been written to it", "A copy to it is in flight");
    }
    if (!story.lastChild.matches(".wb-link")) story.lastChild.remove();
    for (const [at, words] of events) {
      const line = say(story, `Step ${at}, line ${this.steps[at - 1].line}: ${words}.`, this.at && at > this.at ? "link soft" : "link");
      line.onclick = () => this.set({ at });
    }
    const number = (line) => parseInt(line.textContent.slice("Step ".length));
    story.append(...[...story.children].slice(1).sort((a, b) => number(a) - number(b)));
  }
};
