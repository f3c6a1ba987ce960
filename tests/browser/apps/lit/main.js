import { html, LitElement } from "lit";
import { until } from "lit/directives/until.js";

const get = (url) => fetch(url).then((reply) => reply.json());

async function route(path) {
  if (path === "/about") {
    await import("./about.js");
    return html`<shop-about>quokka</shop-about>`;
  }
  if (path !== "/") return html`<p>${(await get(`/api${path}`)).story}</p>`;
  return (await get("/api/items")).map((item) => html`<li><a href="/items/${item.id}">${item.name}</a></li>`);
}

class Shop extends LitElement {
  static shadowRootOptions = { mode: "closed" };

  render() {
    return html`<a href="/about">About</a>${until(route(location.pathname), "Loading")}`;
  }
}

customElements.define("shop-app", Shop);
document.querySelector("main").append(new Shop());
