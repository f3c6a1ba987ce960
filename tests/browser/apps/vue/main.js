import { createApp, h, ref, Suspense, Transition } from "vue";
import { createRouter, createWebHashHistory, RouterLink, RouterView } from "vue-router";

const get = (url) => fetch(url).then((reply) => reply.json());

const Home = {
  setup() {
    const items = ref([]);
    get("/api/items").then((found) => (items.value = found));
    const row = (item) =>
      h(
        "li",
        h(RouterLink, { to: `/items/${item.id}` }, () => item.name),
      );
    return () => h("ul", items.value.map(row));
  },
};

const Item = {
  props: ["id"],
  async setup(props) {
    const item = await get(`/api/items/${props.id}`);
    return () => h("p", item.story);
  },
};

const routes = [
  { path: "/", component: Home },
  { path: "/items/:id", component: Item, props: true },
  { path: "/about", component: () => import("./about.js") },
];
const view = ({ Component }) => Component && h(Transition, { mode: "out-in" }, () => h(Suspense, () => h(Component)));

createApp(() => [h(RouterLink, { to: "/about" }, () => "About"), h(RouterView, null, view)])
  .use(createRouter({ history: createWebHashHistory(), routes }))
  .mount("main");
