import { h } from "vue";

export default { render: () => h("p", ["Founded by a ", h("b", "quokka"), "."]) };
