<?xml version="1.0" encoding="utf-8"?>
{% set list, item = ("sitemapindex", "sitemap") if is_index else ("urlset", "url") %}
<{{ list }} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{% for each in addresses %}
<{{ item }}><loc>{{ site.base_url or "/" }}{{ each|urlencode }}</loc></{{ item }}>
{% endfor %}
</{{ list }}>
