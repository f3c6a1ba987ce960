customElements.define(
  "postal-address",
  class extends HTMLElement {
    connectedCallback() {
      this.attachShadow({ mode: "open" }).innerHTML = "<address>Write to Beanstalk Ltd, 4 Slipway Lane.</address>";
    }
  },
);
