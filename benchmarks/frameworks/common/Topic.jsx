import Note from "./Note.jsx";

// A page of the React sites. Its menu opens only the page's own section, so a crawler must follow links to find all.
export default function Topic({ page, menu, Link }) {
  const isOpen = (section) => section.items.some((item) => item.link === page.path);
  return (
    <div className="topic">
      <title>{page.title}</title>
      <nav>
        {menu.map((section) => (
          <section key={section.text}>
            <h3><Link href={section.items[0].link}>{section.text}</Link></h3>
            {isOpen(section) && (
              <ul>{section.items.map((item) => <li key={item.link}><Link href={item.link}>{item.text}</Link></li>)}</ul>
            )}
          </section>
        ))}
      </nav>
      <main key={page.path}>
        <h1>{page.title}</h1>
        {page.note && <Note {...page.note} />}
        {page.parts.map((part, index) => (
          <section key={index}>
            <h2>{part.heading}</h2>
            {part.paragraphs.map((text) => <p key={text}>{text}</p>)}
            <ul>{part.items.map((text) => <li key={text}>{text}</li>)}</ul>
            <pre><code>{part.code}</code></pre>
            <p>See <Link href={part.related}>a related topic</Link>.</p>
          </section>
        ))}
      </main>
    </div>
  );
}
