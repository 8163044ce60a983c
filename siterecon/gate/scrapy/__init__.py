"""Judges a Scrapy project by what Scrapy says of its spiders, in a process that has no network."""
