"""Everything that speaks HTTP: pages, robots.txt, cookies, proxies, and being polite."""
