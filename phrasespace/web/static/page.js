// Each panel is fetched on its own, so a slow one holds up nothing else.

async function fill(panel, source) {
  try {
    const response = await fetch(source);
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    panel.innerHTML = text; // the server's own markup, in which the corpus's text is escaped
  } catch (error) {
    const message = document.createElement("p");
    message.className = "error";
    message.textContent =
      error instanceof TypeError ? "The server does not answer. Is it still running?" : error.message;
    panel.replaceChildren(message);
  }
  const sequel = panel.querySelector("[data-sequel]");
  if (sequel) return fill(panel, sequel.dataset.sequel);
  panel.setAttribute("aria-busy", "false");
  const target = location.hash && document.getElementById(location.hash.slice(1));
  if (target && (panel.contains(target) || target.contains(panel))) target.scrollIntoView({ block: "nearest" });
}

for (const panel of document.querySelectorAll("[data-source]")) fill(panel, panel.dataset.source);

const started = Date.now();
setInterval(() => {
  for (const waiting of document.querySelectorAll(".waiting")) {
    waiting.dataset.seconds = `${Math.round((Date.now() - started) / 1000)} s`;
  }
}, 1000);

for (const form of document.forms) {
  // Empty boxes would only lengthen the address. An empty "by" asks for no groups.
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (value === "" && name !== "by") formData.delete(name);
  });
  // The ticked groups are those of the field that was there before.
  form.elements.by?.addEventListener("input", () => document.getElementById("groups")?.remove());
}

addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, select")) {
    event.preventDefault();
    document.querySelector("input")?.select();
  }
});
