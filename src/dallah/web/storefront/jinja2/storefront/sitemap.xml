<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml">
{% for path, changed in entries %}
{% set arabic, english = origin ~ path, origin ~ local(path, "en") %}
{% for url in (arabic, english) %}
<url><loc>{{ url }}</loc>{% if changed %}<lastmod>{{ changed.date() }}</lastmod>{% endif %}<xhtml:link rel="alternate" hreflang="ar" href="{{ arabic }}"/><xhtml:link rel="alternate" hreflang="en" href="{{ english }}"/></url>
{% endfor %}
{% endfor %}
</urlset>
