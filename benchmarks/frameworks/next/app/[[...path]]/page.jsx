import { readFileSync } from "node:fs";
import Link from "next/link";
import Topic from "../../common/Topic.jsx";
import menu from "../../menu.json";

export const dynamicParams = false;

export function generateStaticParams() {
  return menu.flatMap((section) => section.items).map((item) => ({ path: item.link.split("/").filter(Boolean) }));
}

export default async function Page({ params }) {
  const { path = [] } = await params;
  const page = JSON.parse(readFileSync(`public/data/${[...path, "page.json"].join("/")}`, "utf8"));
  return <Topic page={page} menu={menu} Link={Link} />;
}
