import menu from "../menu.json";

export default {
  title: "Manual",
  srcDir: "docs",
  themeConfig: { sidebar: menu, search: { provider: "local" } },
  vue: { template: { compilerOptions: { isCustomElement: (tag) => tag === "site-note" } } },
};
