"""How soon does a restarted shop answer, how much memory does it take, and does that grow?

python -m benchmarks.soak [--minutes 20] [--against COMMIT]

The shop has one CPU, and this program another.
"""

import argparse
import io
import statistics
import subprocess
import time
from contextlib import suppress

import httpx
from PIL import Image

from benchmarks.traffic.figures import Figures, heading, row
from benchmarks.traffic.memory import pss_mb
from benchmarks.traffic.shop import Shop, stocked_shop
from dallah.cluster.drills.forms import form_with
from dallah.cluster.drills.record import DrillRecord
from dallah.cluster.drills.visitor import Visitor
from tests.support.live import PASSWORD

RATE = 350
ROUNDS = 20
SETTLING_SHARE = 1 / 4  # of the rounds, in which caches fill
INVOICES_A_ROUND = 5
IDLE_SECONDS = 30


def seconds_to_first_page(shop: Shop) -> float:
    began = time.monotonic()
    shop.process = subprocess.Popen(  # noqa: S603
        [*shop.command, "serve", "--port", str(shop.port)],
        cwd=shop.folder,
        env=shop.env,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    while shop.process.poll() is None:
        with suppress(httpx.ConnectError):
            shop.http.get(shop.catalog.products[0]).raise_for_status()
            seconds = time.monotonic() - began
            shop.stop()
            return seconds
        time.sleep(0.01)
    raise SystemExit("The shop did not start.")


class Merchant:
    """Does what takes the most memory: invoices, and a phone's 12-megapixel photograph."""

    def __init__(self, shop: Shop, owner: Visitor) -> None:
        self._shop, self._owner, self._staff = shop, owner, shop.staff_headers()
        form = form_with(owner.get(shop.owner_link).text, "email")
        form |= {name: PASSWORD for name in form if "password" in name}
        form |= {"name": "صاحب المتجر", "email": "owner@example.com"}
        owner.send("POST", shop.owner_link, [302, 303], data=form)
        seller = {"seller_name": "متجر", "vat_number": "310122393500003", "seller_address": "جدة"}
        self._ask("PATCH", "settings", json=seller)

    def work(self, turn: int) -> None:
        for order in self._ask("GET", f"orders?limit={INVOICES_A_ROUND}").json()["items"]:
            self._ask("POST", f"orders/{order['id']}/mark-paid")
            if not self._ask("GET", f"orders/{order['id']}/invoice.pdf").content.startswith(
                b"%PDF"
            ):
                raise SystemExit("An invoice was no PDF.")
        noise = Image.effect_noise((400, 300), 40 + turn).convert("RGB")
        noise.resize((4000, 3000)).save(photograph := io.BytesIO(), "JPEG")
        path = f"/admin/products/{turn + 1}/"
        form = form_with(self._owner.get(path).text, "pictures")
        files = {"pictures": ("photograph.jpg", photograph.getvalue(), "image/jpeg")}
        self._owner.send("POST", path, [302, 303], data=form, files=files)
        self._owner.get("/admin/orders/")

    def _ask(self, method: str, route: str, **content: object) -> httpx.Response:
        url = f"/api/v1/staff/{route}"
        return self._shop.http.request(
            method, url, headers=self._staff, **content
        ).raise_for_status()


def idle_mb(shop: Shop) -> float:
    shop.finish_jobs()
    time.sleep(IDLE_SECONDS)
    return pss_mb(shop.process.pid)


def soak(shop: Shop, merchant: Merchant, minutes: float) -> None:
    rounds = max(4, min(ROUNDS, round(minutes * 4)))
    heading("Minute", "MB", "p99 ms", "Errors")
    series = []
    for turn in range(rounds):
        traffic = Figures(shop.offer((RATE, minutes * 60 / rounds)))
        series.append(((turn + 1) * minutes / rounds, pss_mb(shop.process.pid)))
        row(f"{series[-1][0]:g}", f"{series[-1][1]:.1f}", f"{traffic.ms(99):.0f}", traffic.errors)
        merchant.work(turn)
    settled = series[round(rounds * SETTLING_SHARE) - 1 :]
    slope = statistics.linear_regression(*zip(*settled, strict=True)).slope
    sizes = [size for _, size in settled]
    print(f"\nOver the last {minutes - settled[0][0]:g} minutes, memory changed by {slope:+.2f} MB")
    print(f"a minute, and stayed between {min(sizes):.0f} and {max(sizes):.0f} MB.")


def measure(commit: str, minutes: float) -> None:
    with stocked_shop(1000, commit) as shop:
        print(f"\n## {shop.checkout.name}\n")
        starts = [seconds_to_first_page(shop) for _ in range(3)]
        print(f"From the command to a product page: {', '.join(f'{s:.2f} s' for s in starts)}.")
        shop.serve(command=shop.command)
        shop.http.get(shop.catalog.products[0]).raise_for_status()
        print(f"Idle, after its first page: {idle_mb(shop):.0f} MB (PSS, all processes).")
        print(f"\n{RATE} requests/s and an order a second. After each row, {INVOICES_A_ROUND}")
        print("invoices are issued and downloaded, and a 12-megapixel photograph is uploaded.")
        pictures_before = shop.count("pictures_picture")
        with Visitor(DrillRecord(), shop.url) as owner:
            soak(shop, Merchant(shop, owner), minutes)
        made = [shop.count(table) for table in ("orders_order", "invoices_invoice")]
        pictures = shop.count("pictures_picture") - pictures_before
        after = f"{made[0]:,} orders, {made[1]} invoices and {pictures} pictures"
        print(f"Idle, after {after}: {idle_mb(shop):.0f} MB.")
        shop.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--against", metavar="COMMIT", help="first measure this commit too")
    options = parser.parse_args()
    for commit in [options.against, ""] if options.against else [""]:
        measure(commit, options.minutes)


if __name__ == "__main__":
    main()
