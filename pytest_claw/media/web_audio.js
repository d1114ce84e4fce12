// Puts Web Audio on the page's virtual clock. A real AudioContext keeps time by the sound device.
// Ours is an offline context that never renders, so its time and its events are ours to give.
(() => {
  const { setTimeout, clearTimeout } = window;
  const now = performance.now.bind(performance);
  const clocks = new WeakMap();

  class Clock {
    state = "running";
    #since = now();
    #before = 0;
    #ends = new Map();
    #timer;

    get seconds() {
      return this.#before + (this.state === "running" ? (now() - this.#since) / 1000 : 0);
    }

    change(state) {
      [this.#before, this.#since, this.state] = [this.seconds, now(), state];
      this.#wake();
    }

    endAt(source, seconds) {
      this.#ends.set(source, seconds);
      this.#wake();
    }

    #wake() {
      clearTimeout(this.#timer);
      let next = Infinity;
      for (const seconds of this.#ends.values()) next = Math.min(next, seconds);
      if (this.state !== "running" || next === Infinity) return;
      this.#timer = setTimeout(() => this.#endDue(), Math.ceil((next - this.seconds) * 1000));
    }

    #endDue() {
      const due = [...this.#ends].filter(([, seconds]) => seconds <= this.seconds + 1e-4);
      for (const [source] of due) {
        this.#ends.delete(source);
        sources.get(source).ended = true;
        source.dispatchEvent(new Event("ended"));
      }
      this.#wake();
    }
  }

  async function change(context, state) {
    const clock = clocks.get(context);
    if (clock.state === state || clock.state === "closed") return;
    clock.change(state);
    setTimeout(() => context.dispatchEvent(new Event("statechange")));
  }

  window.AudioContext = class AudioContext extends OfflineAudioContext {
    baseLatency = 0;
    outputLatency = 0;
    constructor(options) {
      super(2, 1, options?.sampleRate ?? 44100);
      clocks.set(this, new Clock());
    }
    get currentTime() { return clocks.get(this).seconds; }
    get state() { return clocks.get(this).state; }
    resume() { return change(this, "running"); }
    suspend() { return change(this, "suspended"); }
    close() { return change(this, "closed"); }
    getOutputTimestamp() { return { contextTime: this.currentTime, performanceTime: now() }; }
    createMediaElementSource() { return this.createGain(); }
    createMediaStreamSource() { return this.createGain(); }
    createMediaStreamDestination() {
      return Object.assign(this.createGain(), { stream: new MediaStream() });
    }
  };

  // For each source that was started: when it would end by itself, and whether it has ended.
  const sources = new WeakMap();

  function started(clock, when = 0, offset = 0, duration = Infinity) {
    const left = this.buffer && !this.loop ? this.buffer.duration - offset : Infinity;
    const length = Math.min(left, duration) / Math.abs(this.playbackRate?.value || 1);
    sources.set(this, { end: Math.max(when, clock.seconds) + length });
    clock.endAt(this, sources.get(this).end);
  }

  function stopped(clock, when = 0) {
    const { end, ended } = sources.get(this);
    if (!ended) clock.endAt(this, Math.min(when, end));
  }

  for (const [kind, name, after] of [
    [AudioScheduledSourceNode, "start", started],
    [AudioBufferSourceNode, "start", started],
    [AudioScheduledSourceNode, "stop", stopped],
  ]) {
    const native = kind.prototype[name];
    kind.prototype[name] = function (...times) {
      native.apply(this, times);
      if (clocks.has(this.context)) after.call(this, clocks.get(this.context), ...times);
    };
  }
})();
