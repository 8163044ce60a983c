"""A site's rules and pace inside scrapers that use requests, httpx or Scrapy, and in tools for assistants."""
