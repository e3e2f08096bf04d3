// Progress, spend, agreement and the forecast.

import { h } from "./dom.js";

export const whole = (number) => Math.round(number).toLocaleString("en");
export const money = (amount) => amount.toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
export const percent = (share, digits = 0) => (share == null ? "–" : `${(100 * share).toFixed(digits)}%`);

const figure = (name, value, detail) => h("div.figure", {}, h("span", {}, name), h("b", {}, value), h("small", {}, detail));

export function campaignCards({ progress, spend, people }, quality) {
  const workers = people.filter((person) => person.role === "worker");
  const working = workers.filter((person) => person.standing === "active" && ["work", "rest"].includes(person.stage));
  const limit = spend.budget === null ? `${money(spend.promised + spend.leased)} more on offer` : `of ${money(spend.budget)}`;
  const alpha = quality?.alpha == null ? "" : `, alpha ${quality.alpha.toFixed(2)}`;
  const agreement = !quality ? "being estimated" : quality.pairwise_f1 === null ? "needs two answers to an item" : `span F1 of two workers${alpha}`;
  const cards = [
    figure("Done", percent(progress.items ? Math.floor((100 * progress.done) / progress.items) / 100 : null), `${whole(progress.done)} of ${whole(progress.items)} items`),
    figure("Answers", whole(progress.answers), `and ${whole(progress.settled_by_experts)} items settled by experts`),
    figure("Spent", money(spend.crowd + spend.experts), `${limit}; ${money(spend.experts)} went to experts`),
    figure("Agreement", percent(quality?.pairwise_f1), agreement),
    figure("Workers", whole(working.length), `admitted, of ${whole(workers.length)} invited`),
  ];
  return h("div.figures", {}, cards.map((card) => h("section.card", {}, card)));
}

export function progressCard({ progress, settings, spend }) {
  const parts = [
    ["done", "Done", progress.done],
    ["experts", "With experts", progress.with_experts],
    ["router", "With the router", progress.with_router],
    ["crowd", "With workers", progress.with_crowd],
    ["fresh", "Not started", progress.not_started],
  ].filter(([name, , count]) => count || name !== "router");
  const segments = parts.map(([name, , count]) => {
    const segment = h(`span.${name}`);
    segment.style.flexGrow = count;
    return segment;
  });
  const committed = spend.crowd + spend.experts + spend.leased;
  const warnings = [
    !progress.items && "There are no items yet. Add some under Data.",
    settings.test_size > 0 && !progress.tests && "There are no test items, so workers start untested. Experts make them under “Make examples”.",
    spend.budget !== null && committed + spend.promised > spend.budget + 1e-6 && "The budget does not cover the work on offer, so some items will stay unfinished.",
  ];
  const references = `${whole(progress.examples)} in the tutorial · ${whole(progress.tests)} in the test · ${whole(progress.checks)} hidden checks`;
  return h(
    "section.card",
    {},
    h("div.row", {}, h("h2", {}, "Progress"), h("span.gap"), h("span.count", {}, references)),
    h("div.meter", { "aria-hidden": "true" }, segments),
    h("ul.legend", {}, parts.map(([name, caption, count]) => h("li", {}, h(`i.${name}`), `${caption} `, h("b", {}, whole(count))))),
    warnings.filter(Boolean).map((warning) => h("p.warning", {}, warning)),
  );
}

export function forecastCard({ forecast, settings }) {
  if (!settings.routing) return null;
  const card = (...content) => h("section.card", {}, h("h2", {}, "Forecast"), content);
  if (!forecast) return card(h("p.muted", {}, "The router is starting."));
  if (forecast.status === "learning") {
    const sample = `${whole(forecast.sample)} of ${whole(forecast.warm_up)}`;
    return card(h("p.muted", {}, `The router starts when experts have answered its first random sample: ${sample} so far.`));
  }
  if (forecast.status === "agreement") {
    return card(h("p.warning", {}, `Items are routed by agreement alone, with no forecast, because ${forecast.cause}.`));
  }
  const range = (name, { expected, low, high }, format) => figure(name, format(expected), `90% interval ${format(low)} to ${format(high)}`);
  const { audit } = forecast;
  return card(
    h(
      "div.figures",
      {},
      range(forecast.measure === "accuracy" ? "Accuracy at the end" : "Exact F1 at the end", forecast.quality, (share) => percent(share, 1)),
      range("Still to spend", forecast.cost, money),
      range("Items for experts", forecast.expert_share, percent),
      audit
        ? figure("Audit", `${audit.right} of ${audit.items}`, `accepted answers right; ${audit.expected} were expected`)
        : figure("Audit", "–", "no accepted answer has been audited yet"),
    ),
    !forecast.met && h("p.warning", {}, "The goal is out of reach on these settings. The router is getting as near as it can."),
  );
}
