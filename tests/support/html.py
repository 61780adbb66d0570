"""Reading pages as a browser would, without one."""

import re
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.tags = []
        self._text = []
        self.feed(response.text)
        self.text = " ".join(" ".join(self._text).split())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if not self.tags or self.tags[-1][0] != "script":
            self._text.append(data)

    def all(self, tag, **attributes):
        wanted = attributes.items()
        return [found for name, found in self.tags if name == tag and wanted <= found.items()]

    def value(self, name):
        return self.all("input", name=name)[0]["value"]


def card_names(response):
    return re.findall(r"<h[23]><a [^>]+><bdi>(.*?)</bdi>", response.text)
