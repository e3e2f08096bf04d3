// The lead's dashboard: the frame, and the figures that keep themselves up to date.

import { Refusal, call } from "./api.js";
import { button, fill, h } from "./dom.js";
import { campaignCards, forecastCard, progressCard } from "./lead-figures.js";
import { dataCard, inviteCard, settingsCard } from "./lead-forms.js";
import { linksTable, peopleCard } from "./lead-people.js";

const REFRESH_SECONDS = 5;
const QUALITY_SECONDS = 15;

const title = h("strong", {}, "crowdspan");
const status = h("span.status", { role: "status" });
const notice = h("p.notice", { role: "alert" });
const live = { figures: h("div.stack"), people: h("div"), links: h("div") };
const main = h("main.stack");
let overview = null;
let quality = null;
let drawn = "";

// Runs one of the lead's actions, and shows what it says or why it was refused.
async function act(action, place = notice) {
  fill(place);
  try {
    fill(place, await action());
    await refresh();
  } catch (error) {
    fill(place, error instanceof Refusal ? error.message : "The server cannot be reached. Nothing may have changed.");
    place.scrollIntoView({ block: "nearest" });
  }
}

async function refresh() {
  overview = await call("GET", "lead/overview");
  draw();
}

function draw() {
  const state = JSON.stringify([overview, quality]);
  if (state === drawn) return;
  drawn = state;
  document.title = overview.settings.title;
  fill(title, overview.settings.title);
  fill(live.figures, campaignCards(overview, quality), progressCard(overview), forecastCard(overview));
  keepingScroll(live.people, peopleCard(overview, quality, act));
  keepingScroll(live.links, linksTable(overview, act));
}

function keepingScroll(place, content) {
  const { scrollTop, scrollLeft } = place.querySelector(".scroll") ?? {};
  fill(place, content).querySelector(".scroll")?.scrollTo(scrollLeft, scrollTop);
}

// Each round waits for the last, and longer if that was slow, so a large project is not kept busy by its dashboard.
async function keepUp(seconds, update) {
  for (let first = true; ; first = false) {
    const began = performance.now();
    try {
      if (first || !document.hidden) await update();
      fill(status);
    } catch (error) {
      fill(status, error instanceof Refusal ? error.message : "No connection").dataset.state = "connecting";
    }
    await new Promise((resume) => setTimeout(resume, Math.max(1000 * seconds, 10 * (performance.now() - began))));
  }
}

async function start() {
  const signOut = () => call("POST", "leave", { role: "lead" }).then(() => location.reload());
  const header = h("header.bar", {}, title, status, button("Sign out", signOut, { kind: "plain" }));
  fill(document.body, header, h("div.page", {}, notice, main));
  try {
    await refresh();
    const tools = h("div.pair", {}, inviteCard(act, live.links), dataCard(act, await call("GET", "lead/formats")));
    fill(main, live.figures, live.people, tools, settingsCard(act, overview.settings));
  } catch (error) {
    const help = error instanceof Refusal && error.status < 404
      ? "Open your link, or make a new one with: crowdspan project invite DIR --role lead --name lead"
      : "The server cannot be reached. Load this page again in a moment.";
    fill(main, h("section.card.message", {}, h("h1", {}, "You are not signed in as a lead"), h("p", {}, help)));
    return;
  }
  keepUp(REFRESH_SECONDS, refresh);
  keepUp(QUALITY_SECONDS, async () => {
    quality = await call("GET", "lead/quality");
    draw();
  });
}

start();
