const PRICES = {
  harbour: { dollars: 16, grams: 340 },
  huila: { dollars: 19, grams: 340 },
  guji: { dollars: 21, weight: 250 },
};

for (const label of document.querySelectorAll(".price")) {
  const { dollars, grams } = PRICES[label.dataset.bean];
  label.textContent = `$${dollars} for ${grams} g`;
}

document.querySelector("#cart-count").textContent = localStorage.getItem("bags") ?? "0";
