import { html, LitElement } from "lit";

class About extends LitElement {
  render() {
    return html`<p>Founded by a <slot></slot>.</p>`;
  }
}

customElements.define("shop-about", About);
