
// The page's controls.

const page = document.querySelector("main"), tools = page.querySelector("nav");

// A graph is drawn when it comes into view, so a page of thousands of proofs stays quick.
const undrawn = new IntersectionObserver(entries => {
  for (const { target, isIntersecting } of entries) {
    if (!isIntersecting) continue;
    undrawn.unobserve(target);
    drawGraph(target, target.previousElementSibling);
  }
});

function applyChoices() {
  for (const choice of tools.querySelectorAll(":checked")) page.dataset[choice.name] = choice.value;
  if (page.dataset.view !== "graph") return;
  for (const tree of page.querySelectorAll(".tree")) {
    if (!tree.nextElementSibling) tree.insertAdjacentHTML("afterend", '<div class="graph"></div>');
    undrawn.observe(tree.nextElementSibling);
  }
}

function filterAnswers({ target }) {
  const wanted = target.value.toLowerCase();
  for (const answer of page.querySelectorAll(".answer")) {
    const wordings = [...answer.firstElementChild.querySelectorAll(".logic, .english")];
    answer.hidden = !wordings.some(wording => wording.textContent.toLowerCase().includes(wanted));
  }
}

function setOpen(selector, isOpen) {
  for (const part of page.querySelectorAll(selector)) part.open = isOpen;
}

function revealShared({ target }) {
  if (!target.matches("a.label")) return;
  const shared = document.getElementById(target.hash.slice(1));
  shared.closest(".answer").hidden = false;
  for (let part = shared.firstElementChild; part; part = part.parentElement.closest("details")) part.open = true;
}

if (tools) {
  tools.hidden = false;
  for (const choices of tools.querySelectorAll("fieldset")) choices.addEventListener("change", applyChoices);
  tools.querySelector("[type=search]").addEventListener("input", filterAnswers);
  tools.querySelector("#unfold").addEventListener("click", () => setOpen("details", true));
  tools.querySelector("#fold").addEventListener("click", () => setOpen("details.answer", false));
  page.addEventListener("click", revealShared);
  window.addEventListener("pageshow", applyChoices);
}
