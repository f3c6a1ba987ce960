import { lazy, Suspense, useEffect, useState } from "react";
import { createRoot } from "react-dom/client";
import { BrowserRouter, Link, Route, Routes, useParams } from "react-router";

const About = lazy(() => import("./about.jsx"));

function useData(url) {
  const [data, setData] = useState(null);
  useEffect(
    () =>
      void fetch(url)
        .then((reply) => reply.json())
        .then(setData),
    [url],
  );
  return data;
}

function Home() {
  const items = useData("/api/items") ?? [];
  return items.map((item) => (
    <li key={item.id}>
      <Link to={`/items/${item.id}`}>{item.name}</Link>
    </li>
  ));
}

function Item() {
  return <p>{useData(`/api/items/${useParams().id}`)?.story ?? "Loading"}</p>;
}

createRoot(document.querySelector("main")).render(
  <BrowserRouter>
    <Link to="/about">About</Link>
    <Suspense fallback="Loading">
      <Routes>
        <Route path="/" element={<Home />} />
        <Route path="/items/:id" element={<Item />} />
        <Route path="/about" element={<About />} />
      </Routes>
    </Suspense>
  </BrowserRouter>,
);
