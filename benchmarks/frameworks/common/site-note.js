// The note of the sites that are written in Markdown. Its text is in no page's source.
customElements.define(
  "site-note",
  class extends HTMLElement {
    connectedCallback() {
      const show = async () => (this.textContent = await (await fetch(this.getAttribute("src"))).json());
      const when = this.dataset.when;
      if (when === "press") {
        this.innerHTML = '<button type="button">Show details</button>';
        this.firstChild.addEventListener("click", show);
      } else {
        this.timer = setTimeout(show, when === "late" ? 3000 : 0);
      }
    }

    disconnectedCallback() {
      clearTimeout(this.timer);
    }
  },
);
