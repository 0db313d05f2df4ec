// A closed section would be left out of a printed page.
addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details.part")) section.open = true;
});

const data = document.getElementById("mistake-data");
if (data) {
  const PAGE = 20;
  const { mistakes, classes } = JSON.parse(data.textContent);
  const [model, domain, kind, list, count, more] = ["model", "domain", "kind", "list", "count", "more"]
    .map((name) => document.getElementById(`mistake-${name}`));
  let limit = PAGE;

  function entry([row, predicted, percent]) {
    const source = document.getElementById(`document-${row}`);
    const { name, domain, label } = source.dataset;
    const details = document.createElement("details");
    const summary = details.appendChild(document.createElement("summary"));
    summary.textContent =
      `${name} (${domain}): ${classes[label - 1]}, called ${classes[predicted - 1]}, ${percent}% sure`;
    details.append(source.content.cloneNode(true));
    return details;
  }

  function show() {
    const chosen = mistakes[model.selectedIndex].filter(([row, predicted]) => {
      const about = document.getElementById(`document-${row}`).dataset;
      return (!domain.selectedIndex || about.domain === domain.value)
        && (!kind.value || kind.value === `${about.label}${predicted}`);
    });
    list.append(...chosen.slice(list.children.length, limit).map(entry));
    count.textContent = `${list.children.length} of ${chosen.length} shown.`;
    more.hidden = chosen.length <= limit;
  }

  for (const choice of [model, domain, kind]) {
    choice.addEventListener("change", () => { limit = PAGE; list.replaceChildren(); show(); });
  }
  more.addEventListener("click", () => { limit += PAGE; show(); });
  show();
}
