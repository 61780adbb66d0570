"""django-oscar, with its own templates and a Whoosh index, on the server that Dallah uses."""

import json
import os
import secrets
import sys
from pathlib import Path
from urllib.parse import urlencode

import httpx

from benchmarks.peers.catalog import Product, searches
from benchmarks.peers.load import CONNECTIONS
from benchmarks.peers.system import FORM, Peer, Request, expect, listing, run

PACKAGES = ("django-oscar[sorl-thumbnail]~=4.2", "whoosh", "psycopg[binary]", "granian")
CSRF = "a" * 32  # Django asks only that the cookie and the form agree
ADDRESS = {
    "first_name": "عميل",
    "last_name": "تجريبي",
    "line1": "شارع الاختبار 1",
    "line4": "جدة",
    "postcode": "23434",
}


class Oscar(Peer):
    key, label = "oscar", "Oscar"
    site = Path(__file__).with_name("oscar_site")
    warm_up_seconds = 2.0
    carts = "SELECT count(*) FROM basket_line"
    orders = "SELECT count(*) FROM order_order"

    def install(self) -> None:
        home = self.bench.cache / "oscar"
        self.python = home / "bin/python"
        if not (home / "installed").exists():
            run(sys.executable, "-m", "venv", home)
            run(self.python, "-m", "pip", "install", *PACKAGES)
            (home / "installed").touch()
        self.version = run(self.python, "-c", "import oscar; print(oscar.get_version())")

    def _env(self) -> dict[str, str]:
        return os.environ | {
            "PYTHONPATH": str(self.site),
            "DJANGO_SETTINGS_MODULE": "oscar_settings",
            "OSCAR_KEPT": str(self.kept),
            "OSCAR_SECRET_KEY": secrets.token_hex(),
            "OSCAR_DATABASE_PORT": str(self.bench.database.port),
        }

    def fill(self, catalog: Path) -> None:
        run(self.python, self.site / "oscar_fill.py", catalog, cwd=self.folder, env=self._env())

    def start(self) -> None:
        self.addresses = json.loads((self.kept / "addresses.json").read_text())
        options = f"--interface wsgi --workers 1 --blocking-threads {CONNECTIONS} --no-ws"
        command = [self.python, "-m", "granian", *options.split(), "--host", "127.0.0.1"]
        self.spawn([*command, "--port", self.port, "oscar_wsgi:application"], self._env())
        self.wait_until_it_answers("/basket/")

    def make_ready(self) -> None:
        """Oscar makes a thumbnail when a page first shows it. These pages show them all."""
        with self.client() as client:
            for path in ("/catalogue/", *map(self._path, self.bench.products[:96])):
                expect(client.get(path), 200)

    def _path(self, product: Product) -> str:
        return self.addresses["products"][product.number - 1]["path"]

    def _adding(self, product: Product) -> tuple[str, dict[str, object]]:
        variant = self.addresses["products"][product.number - 1]["first_variant"]
        return f"/basket/add/{variant}/", {"quantity": 1, "csrfmiddlewaretoken": CSRF}

    def requests(self, operation: str) -> list[Request]:
        products = self.bench.products
        if operation == "product":
            prices = ([f"{each.riyals}.00" for each in product.variants] for product in products)
            return [
                Request(self._path(product), every=[product.name], among=its, least=1)
                for product, its in zip(products, prices, strict=True)
            ]
        if operation == "category":
            return [
                Request(
                    path, **listing([self._path(each) for each in products if each.shelf == at])
                )
                for at, path in enumerate(self.addresses["shelves"])
            ]
        if operation == "search":
            return [
                Request(f"/search/?{urlencode({'q': q})}", **listing(list(map(self._path, named))))
                for q, named in searches(products)
            ]
        headers = FORM | {"Cookie": f"csrftoken={CSRF}"}
        return [
            Request(path, urlencode(form), headers, status=302)
            for path, form in map(self._adding, products)
        ]

    def check_out(self, visitor: httpx.Client, product: Product, buyer: int) -> None:
        def send(path: str, form: dict) -> httpx.Response:
            data = form | {"csrfmiddlewaretoken": CSRF}
            return visitor.post(path, data=data, follow_redirects=True)

        visitor.cookies.set("csrftoken", CSRF, "127.0.0.1")
        path, form = self._adding(product)
        expect(visitor.post(path, data=form), 302)
        expect(visitor.get("/checkout/"), 200, 'name="username"')
        guest = {"username": f"buyer{buyer}@example.com", "options": "anonymous"}
        expect(send("/checkout/", guest), 200, 'name="line1"')
        address = ADDRESS | {"phone_number": f"+96650{buyer:07}"}
        expect(send("/checkout/shipping-address/", address), 200, "/checkout/preview/")
        expect(visitor.get("/checkout/preview/"), 200, product.name)
        expect(
            send("/checkout/preview/", {"action": "place_order"}), 200, "confirmation", product.name
        )
