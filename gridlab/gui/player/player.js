// Shows the moments that GridLab has drawn and explained. It computes nothing.
const [back, play, step, unit, speed, time, label, note, data] =
  ["back", "play", "step", "unit", "speed", "time", "label", "note", "data"].map((id) => document.getElementById(id));
const bytes = Uint8Array.from(atob(data.textContent), (letter) => letter.charCodeAt(0));
const run = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
let reel = run.reels[run.level], place = 0, timer = 0;

const sections = run.names.map((name) => {
  const section = document.querySelector("template").content.firstElementChild.cloneNode(true);
  section.querySelector("h2").textContent = name;
  return document.querySelector("main").appendChild(section);
});

function draw(svg, picture) {
  svg.style.display = picture ? "" : "none";
  if (!picture) return;
  const [width, height, pieces] = picture;
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.style.setProperty("--width", width);
  svg.innerHTML = pieces.map((k) => `<g ${run.styles[run.pieces[k][0]]}>${run.pieces[k][1]}</g>`).join("");
}

function light(term) {
  document.querySelector(".lit")?.remove();
  if (!term) return;
  const [x, y, width, height] = term.dataset.box.split(" ");
  const box = `<rect class="lit" x="${x}" y="${y}" width="${width}" height="${height}" rx="4"/>`;
  term.closest("section").querySelector(".picture svg").insertAdjacentHTML("beforeend", box);
}

function show(wanted) {
  const last = reel.stills.length - 1;
  place = Math.max(0, Math.min(wanted, last));
  const still = reel.stills[place];
  still.panes.forEach(([picture, words, diagram], k) => {
    sections[k].classList.toggle("drawn", Boolean(picture));
    draw(sections[k].querySelector(".picture svg"), picture);
    draw(sections[k].querySelector(".diagram"), diagram);
    sections[k].querySelector(".words").innerHTML = words;
  });
  time.max = last;
  time.value = place;
  time.setAttribute("aria-valuetext", still.label);
  label.textContent = still.label;
  note.textContent = reel.note;
  back.setAttribute("aria-disabled", place === 0);
  step.setAttribute("aria-disabled", place === last);
  if (place === last) pause();
}

function pause() {
  clearInterval(timer);
  timer = 0;
  play.textContent = "Play";
}

function start() {
  pause();
  if (place === reel.stills.length - 1) show(0);
  timer = setInterval(() => show(place + 1), speed.value);
  play.textContent = "Pause";
}

function go(wanted) {
  pause();
  show(wanted);
}

function changeUnit(level) {
  const now = reel.stills[place].step;
  reel = run.reels[(unit.selectedIndex = level % run.reels.length)];
  go(reel.stills.findLastIndex((still) => still.step <= now));
}

function changeSpeed(by) {
  speed.selectedIndex = Math.max(0, Math.min(speed.selectedIndex + by, speed.length - 1));
  if (timer) start();
}

back.onclick = () => go(place - 1);
step.onclick = () => go(place + 1);
play.onclick = () => (timer ? pause() : start());
time.oninput = () => go(Number(time.value));
unit.onchange = () => changeUnit(unit.selectedIndex);
speed.onchange = () => changeSpeed(0);
document.addEventListener("pointerover", (event) => light(event.target.closest("[data-box]")));
const keys = {
  " ": play.onclick,
  ArrowLeft: back.onclick,
  ArrowRight: step.onclick,
  PageUp: back.onclick, // what a presenter's remote sends
  PageDown: step.onclick,
  Home: () => go(0),
  End: () => go(Infinity),
  u: () => changeUnit(unit.selectedIndex + 1),
  "+": () => changeSpeed(1),
  "-": () => changeSpeed(-1),
};
document.addEventListener("keydown", (event) => {
  const act = keys[event.key] ?? keys[event.key.toLowerCase()];
  if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  act();
});
// Firefox would also press the button that has the focus.
document.addEventListener("keyup", (event) => event.key === " " && event.preventDefault());

unit.append(...run.reels.map((one) => new Option(`by ${one.unit}`)));
unit.selectedIndex = run.level;
if (window.frameElement) {
  // In a notebook. The frame only grows, so that what is below it stays put during play.
  document.documentElement.classList.add("framed");
  new ResizeObserver(() => {
    if (document.body.offsetHeight > innerHeight) frameElement.style.height = `${document.body.offsetHeight + 2}px`;
  }).observe(document.body);
}
show(0);
