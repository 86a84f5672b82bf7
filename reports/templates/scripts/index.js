(() => {
  const status = document.querySelector(".status");
  const age = new Intl.RelativeTimeFormat("en");
  const minutesIn = [["day", 1440], ["hour", 60], ["minute", 1]];

  for (const cause of status.querySelectorAll("[data-from]")) {
    if (Date.now() < Date.parse(cause.dataset.from)) continue;
    cause.hidden = false;
    if (status.classList.replace("ok", "stale")) status.querySelector("h2").textContent = cause.dataset.headline;
    status.classList.remove("unknown");
  }

  for (const time of status.querySelectorAll("dd time")) {
    const minutes = (Date.parse(time.dateTime) - Date.now()) / 60000;
    const [unit, size] = minutesIn.find(([, size]) => Math.abs(minutes) >= 2 * size) ?? [];
    const text = unit ? age.format(Math.trunc(minutes / size), unit) : minutes > 0 ? "in a moment" : "just now";
    time.before(Object.assign(document.createElement("b"), { textContent: text }));
  }
})();
