import { onMounted } from "vue";
import DefaultTheme from "vitepress/theme";

export default {
  extends: DefaultTheme,
  setup() {
    onMounted(() => import("../../common/site-note.js"));
  },
};
