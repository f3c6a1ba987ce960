import { createRoot } from "react-dom/client";
import { createBrowserRouter, Link, ScrollRestoration, useLoaderData } from "react-router";
import { RouterProvider } from "react-router/dom";
import Topic from "./common/Topic.jsx";
import "./common/topic.css";
import menu from "./menu.json";

function RouterLink({ href, children }) {
  return <Link to={href}>{children}</Link>;
}

function Page() {
  return <><Topic page={useLoaderData()} menu={menu} Link={RouterLink} /><ScrollRestoration /></>;
}

const router = createBrowserRouter([
  {
    path: "*",
    loader: ({ request }) => fetch(`/data${new URL(request.url).pathname}page.json`),
    Component: Page,
    HydrateFallback: () => null,
  },
]);
createRoot(document.getElementById("root")).render(<RouterProvider router={router} />);
