"""Vendure's shop API. It returns JSON, and the storefront that would draw it is not counted."""

import json
import os
import secrets
import shutil
import sys
from pathlib import Path

import httpx

from benchmarks.peers.catalog import SHELVES, Product, searches
from benchmarks.peers.processes import family
from benchmarks.peers.system import PAGE_SIZE, Peer, Request, expect, listing, run
from tests.support.live import wait_for

PACKAGES, NODE = ("@vendure/core@3", "pg"), 24
JSON = {"Content-Type": "application/json"}
PRODUCT = """query($slug: String!) { product(slug: $slug) { id name description
    assets { preview } variants { id name sku priceWithTax stockLevel } } }"""
LIST = """query($input: SearchInput!) { search(input: $input) { totalItems
    items { productName slug inStock productAsset { preview }
        priceWithTax { ... on PriceRange { min max } ... on SinglePrice { value } } } } }"""
ORDER = "... on Order { code state totalWithTax } ... on ErrorResult { message }"
ADD = f"mutation($id: ID!) {{ addItemToOrder(productVariantId: $id, quantity: 1) {{ {ORDER} }} }}"
LINES = "code totalWithTax lines { quantity linePriceWithTax productVariant { name } }"
FORM = f"""{{ activeOrder {{ {LINES} }}
    eligibleShippingMethods {{ id name priceWithTax }} eligiblePaymentMethods {{ code name }} }}"""
CONFIRMATION = f"query($code: String!) {{ orderByCode(code: $code) {{ state {LINES} }} }}"
ADDRESS = {"fullName": "عميل تجريبي", "streetLine1": "شارع الاختبار 1", "city": "جدة"}


class Vendure(Peer):
    key, label = "vendure", "Vendure"
    site = Path(__file__).with_name("vendure_site")
    warm_up_seconds = 6.0  # for V8's compiler
    carts = "SELECT count(*) FROM order_line"
    orders = """SELECT count(*) FROM "order" WHERE state = 'PaymentAuthorized'"""
    jobs = 'SELECT count(*) FROM job_record WHERE "settledAt" IS NULL'

    def install(self) -> None:
        self.home, programs = self.bench.cache / "vendure", self.bench.cache / "node/bin"
        self.node, self.path = programs / "node", f"{programs}:{os.environ['PATH']}"
        if not self.node.exists():
            conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
            if not conda:
                sys.exit(f"Vendure needs Node {NODE} from conda-forge: install micromamba.")
            run(conda, "create", "-y", "-p", programs.parent, "-c", "conda-forge", f"nodejs={NODE}")
        if not (self.home / "installed").exists():
            self.home.mkdir(exist_ok=True)
            (self.home / "package.json").write_text('{"private": true}')
            options = ("--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts")
            env = os.environ | {"PATH": self.path}
            run(programs / "npm", "install", *options, *PACKAGES, cwd=self.home, env=env)
            (self.home / "installed").touch()
        package = self.home / "node_modules/@vendure/core/package.json"
        self.version = json.loads(package.read_text())["version"]

    def _env(self) -> dict[str, str]:
        return os.environ | {
            "NODE_ENV": "production",
            "NODE_PATH": str(self.home / "node_modules"),
            "VENDURE_DISABLE_TELEMETRY": "true",
            "DATABASE_URL": self.database_url,
            "OWNER_PASSWORD": secrets.token_hex(),
            "PORT": str(self.port),
        }

    def fill(self, catalog: Path) -> None:
        run(self.node, self.site / "fill.cjs", catalog, cwd=self.folder, env=self._env())

    def start(self) -> None:
        self.ids = dict(self.bench.database.ask(self.key, "SELECT sku, id FROM product_variant"))
        variants = sum(len(each.variants) for each in self.bench.products)
        if (indexed := self.count("SELECT count(*) FROM search_index_item")) != variants:
            sys.exit(f"Vendure's search index holds {indexed} of {variants} variants.")
        (log := self.folder / "log").write_text("")
        self.spawn([self.node, self.site / "run.cjs", "server"], self._env())
        self.wait_until_it_answers("/health")
        self.spawn([self.node, self.site / "run.cjs", "worker"], self._env())
        wait_for(lambda: "queue has started" in log.read_text(), 300, "Vendure's worker")

    def job_pids(self) -> list[int]:
        return family(self.started[1].pid)

    def requests(self, operation: str) -> list[Request]:
        products = self.bench.products
        if operation == "product":
            return [
                _asking(PRODUCT, {"slug": _slug(each)}, every=[each.name, _price(each)])
                for each in products
            ]
        if operation == "category":
            return [
                _listing({"collectionSlug": f"shelf{at}"}, [p for p in products if p.shelf == at])
                for at in range(len(SHELVES))
            ]
        if operation == "search":
            return [_listing({"term": query}, named) for query, named in searches(products)]
        return [
            _asking(ADD, {"id": self.ids[each.variants[0].sku]}, every=[_price(each)])
            for each in products
        ]

    def check_out(self, visitor: httpx.Client, product: Product, buyer: int) -> None:
        def ask(query: str, variables: dict, *texts: str) -> dict:
            reply = visitor.post("/shop-api", json={"query": query, "variables": variables})
            if token := reply.headers.get("vendure-auth-token"):
                visitor.headers["Authorization"] = f"Bearer {token}"
            return expect(reply, 200, *texts).json()["data"]

        def change(name: str, argument: str, kind: str, value: object, state: str) -> None:
            query = f"mutation($value: {kind}!) {{ {name}({argument}: $value) {{ {ORDER} }} }}"
            ask(query, {"value": value}, f'"state":"{state}"')

        visitor.headers.pop("Authorization", None)
        ask(ADD, {"id": self.ids[product.variants[0].sku]}, _price(product))
        form = ask(FORM, {}, product.name)
        guest = {"firstName": "عميل", "lastName": "تجريبي", "emailAddress": f"b{buyer}@example.com"}
        address = ADDRESS | {"countryCode": "SA", "phoneNumber": f"050{buyer:07}"}
        courier, cash = form["eligibleShippingMethods"][0]["id"], {"method": "cash", "metadata": {}}
        change("setCustomerForOrder", "input", "CreateCustomerInput", guest, "AddingItems")
        change("setOrderShippingAddress", "input", "CreateAddressInput", address, "AddingItems")
        change("setOrderShippingMethod", "shippingMethodId", "[ID!]", [courier], "AddingItems")
        change("transitionOrderToState", "state", "String", "ArrangingPayment", "ArrangingPayment")
        change("addPaymentToOrder", "input", "PaymentInput", cash, "PaymentAuthorized")
        ask(CONFIRMATION, {"code": form["activeOrder"]["code"]}, product.name)


def _slug(product: Product) -> str:
    return f"item-{product.number}"


def _price(product: Product) -> str:
    return f'WithTax":{product.variants[0].riyals * 100}'


def _asking(query: str, variables: dict, **right: object) -> Request:
    return Request("/shop-api", json.dumps({"query": query, "variables": variables}), JSON, **right)


def _listing(wanted: dict, products: list[Product]) -> Request:
    variables = {"input": wanted | {"groupByProduct": True, "take": PAGE_SIZE}}
    return _asking(LIST, variables, **listing([f'"{_slug(each)}"' for each in products]))
