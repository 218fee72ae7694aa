// Search and filters for the catalogue. The address holds their state, so it can be shared.
const form = document.querySelector(".pb-filters");

if (form) {
  const names = ["q", "category", "key", "writes", "evidence"];
  const cards = [...document.querySelectorAll(".pb-card")];
  const wordsOf = (text) => text.toLowerCase().split(/[^\p{L}\p{N}]+/u).filter(Boolean);
  const words = new Map(cards.map((card) => [card, wordsOf(`${card.textContent} ${card.dataset.words}`)]));

  function apply() {
    const chosen = names.map((name) => [name, form.elements[name].value]).filter(([, value]) => value);
    const wanted = wordsOf(form.elements.q.value);
    for (const card of cards) {
      const fits = chosen.every(([name, value]) => name === "q" || card.dataset[name] === value);
      card.hidden = !(fits && wanted.every((start) => words.get(card).some((word) => word.startsWith(start))));
    }
    const shown = cards.filter((card) => !card.hidden).length;
    document.querySelector(".pb-count span").textContent = `${shown} of ${cards.length} plugins`;
    document.querySelector(".pb-empty").hidden = shown > 0;
    history.replaceState(null, "", chosen.length ? `?${new URLSearchParams(chosen)}` : location.pathname);
  }

  const given = new URLSearchParams(location.search);
  for (const name of names) form.elements[name].value = given.get(name) ?? "";
  form.addEventListener("input", apply);
  form.addEventListener("submit", (event) => event.preventDefault());
  apply();
}
