// A closed section would be left out of a printed page.
addEventListener("beforeprint", () => {
  for (const section of document.querySelectorAll("details.part")) section.open = true;
});

const data = document.getElementById("mistake-data");
if (data) {
  const PAGE = 20;
  const { models, classes } = JSON.parse(data.textContent);
  const [model, domain, kind, title, total, list, count, more] =
    ["model", "domain", "kind", "title", "total", "list", "count", "more"]
      .map((name) => document.getElementById(`mistake-${name}`));
  const menus = [model, domain, kind];

  function entry([index, predicted, percent]) {
    const source = document.getElementById(`document-${index}`);
    const { name, domain, label } = source.dataset;
    const details = document.createElement("details");
    const summary = details.appendChild(document.createElement("summary"));
    summary.textContent =
      `${name} (${domain}): ${classes[label - 1]}, called ${classes[predicted - 1]}, ${percent}% sure`;
    details.append(source.content.cloneNode(true));
    return details;
  }

  function showMore() {
    const chosen = models[model.selectedIndex].mistakes.filter(([index, predicted]) => {
      const about = document.getElementById(`document-${index}`).dataset;
      return (!domain.selectedIndex || about.domain === domain.value)
        && (!kind.value || kind.value === `${about.label}${predicted}`);
    });
    const shown = list.children.length;
    list.append(...chosen.slice(shown, shown + PAGE).map(entry));
    count.textContent = `${list.children.length} of ${chosen.length} shown.`;
    more.hidden = list.children.length === chosen.length;
  }

  function show() {
    const inUse = menus.filter((menu) => menu === model || menu.selectedIndex);
    title.textContent = `Mistakes of ${inUse.map((menu) => menu.selectedOptions[0].text).join(" · ")}`;
    total.textContent = models[model.selectedIndex].total;
    list.replaceChildren();
    showMore();
  }

  // After Back, a browser would restore the menus without telling the list. So the form has
  // autocomplete off, and the choice is kept in the page's history.
  menus.forEach((menu, at) => {
    menu.selectedIndex = Math.min(history.state?.[at] ?? 0, menu.length - 1);
    menu.addEventListener("change", () => {
      show();
      history.replaceState(menus.map((each) => each.selectedIndex), "");
    });
  });
  more.addEventListener("click", showMore);
  show();
}
