"use client";
import { useCallback, useEffect, useState } from "react";

// The note of the React sites. Its text is in no page's source.
export default function Note({ src, when }) {
  const [text, setText] = useState("");
  const show = useCallback(async () => setText(await (await fetch(src)).json()), [src]);
  useEffect(() => {
    if (when === "press") return;
    const timer = setTimeout(show, when === "late" ? 3000 : 0);
    return () => clearTimeout(timer);
  }, [show, when]);
  if (when === "press" && !text) {
    return <aside><button type="button" onClick={show}>Show details</button></aside>;
  }
  return <aside>{text}</aside>;
}
