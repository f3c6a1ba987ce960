// The list of earlier hunts, and the loop that keeps the page in step with its address and with the server.

const JOBS_IN_A_REPLY = 100;

let jobsWanted = 20;
let shownId = null; // of the hunt that is shown; "" for the form
let visiting = Promise.resolve();

function jobRow(job) {
  const hits = job.summary?.hits;
  const some = job.to_do === null ? "words found" : `${counted(job.to_do, "place")} to do`;
  const found = hits ? some : job.summary?.near.length ? "a near miss" : "nothing found";
  const read = pagesRead(job);
  const link = element("a", { href: `#${job.id}`, id: `job-${job.id}`, className: "name" }, job.title);
  return row(
    element("p", { className: "head" }, link, badge(...stateOf(job))),
    soft(
      dated(job.created),
      job.earlier && (job.rechecks ? "places checked" : "run again"),
      read && job.kind === "hunt" && found,
      read && `${counted(read, "page")} read`,
    ),
  );
}

async function showJobs() {
  const all = [];
  for (let offset = 0; offset <= jobsWanted && all.length === offset; offset += JOBS_IN_A_REPLY) {
    all.push(...(await get(`jobs?offset=${offset}`)));
  }
  const [jobs, focused] = [all.slice(0, jobsWanted), document.activeElement.id];
  fill(
    "jobs",
    jobs.map((job) => [job.id, job.state, job.to_do, pagesRead(job)]),
    () => jobs.map(jobRow),
  );
  if (document.activeElement === document.body) $(focused)?.focus({ preventScroll: true });
  $("earlier").hidden = !jobs.length;
  $("older").hidden = all.length <= jobsWanted;
}

async function showAddress() {
  const [, id = "", tab, site] = location.hash.match(/^#(\w+)(?:\/(\w+)(?:\/(\d+))?)?$/) ?? [];
  const slow = setTimeout(() => ($("busy").hidden = !id || id === shownId), 500);
  try {
    await (id ? watch(id, tab, site) : showJobs());
    $("offline").hidden = true;
  } catch (error) {
    $("offline").hidden = Boolean(error.status);
    if (error.status === 404) {
      location.replace("#");
      say("lost", "That hunt is not on this server. It may have been deleted.");
    }
    if (id && watched.job && error.status > 404) say("trouble", plain(error.message));
    if (error.status === 401 || (id && !watched.job)) return;
  } finally {
    clearTimeout(slow);
    $("busy").hidden = true;
  }
  if (id === shownId) return;
  $("job").hidden = $("back").hidden = !id;
  $("home").hidden = Boolean(id);
  say("trouble", "");
  say("because", "");
  if (id) say("lost", "");
  else [document.title, watched, listing] = ["Longinus", { id: "" }, null];
  scrollTo(0, 0);
  $(id ? "title" : shownId === null || $("keywords").value ? "keywords" : "home-title").focus({ preventScroll: true });
  shownId = id;
}

// One at a time.
const visit = () => (visiting = visiting.then(showAddress));

// The button that led here is gone by the time that it could be pressed again.
function goTo(job) {
  location.hash = job.id;
  return visit();
}

async function poll() {
  for (;;) {
    const woken = new Promise((resolve) => (wake = resolve));
    await visit();
    const pause = document.hidden ? 5000 : 1000;
    await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, pause))]);
  }
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  // A header cannot carry the rest, and no token has it.
  token = $("token")
    .value.trim()
    .replace(/[^ -~]/g, "?");
  sessionStorage.setItem("token", token);
  wake();
};
$("older").onclick = () => ((jobsWanted += JOBS_IN_A_REPLY), wake());
addEventListener("hashchange", () => wake());
addEventListener("visibilitychange", () => wake());
poll();
