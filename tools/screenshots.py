"""Retake the manual's screenshots from a throwaway demo shop: `python -m tools.screenshots`."""

import shutil
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests.support.live import LiveShop
from tests.support.opening import open_shop

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"
GAP = 48


def shoot(page: Page) -> Image.Image:
    page.wait_for_load_state("networkidle")
    return Image.open(BytesIO(page.screenshot()))


def save(name: str, shots: list[Image.Image]) -> None:
    width, height = shots[0].size
    sheet = Image.new("RGB", (GAP + len(shots) * (width + GAP), height + 2 * GAP), "#e8dfd0")
    for place, shot in enumerate(shots):  # read from the right, like the pages themselves
        sheet.paste(shot, (sheet.width - (place + 1) * (width + GAP), GAP))
    sheet.save(PICTURES / f"{name}.webp", quality=84)


def shopper(page: Page, url: str) -> list[Image.Image]:
    page.goto(url)
    shots = [shoot(page)]
    page.click(".card a")
    page.wait_for_selector("[data-add]")
    page.evaluate("scrollTo(0, 170)")
    shots.append(shoot(page))
    page.click("[data-add]")
    page.click("a[href='/checkout']")
    page.fill("#name", "عميل تجريبي")
    page.fill("#phone", "٠٥٠١٢٣٤٥٦٧")
    page.select_option("#city", "الرياض")
    page.evaluate("document.activeElement.blur()")
    return [*shots, shoot(page)]


def merchant(page: Page, shop: LiveShop) -> list[Image.Image]:
    open_shop(page, shop.owner_link, name="محمصة الدلّة")
    page.goto(f"{shop.url}/admin/")
    shots = [shoot(page)]
    page.goto(f"{shop.url}/admin/orders/")
    shots.append(shoot(page))
    page.locator("main a[href*='/change/']").first.click()
    page.wait_for_url("**/change/")
    return [*shots, shoot(page)]


def main() -> None:
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        shop = LiveShop(Path(folder), "")
        try:
            shop.serve("--demo")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            phone = browser.new_page(
                viewport={"width": 390, "height": 844}, device_scale_factor=1.5
            )
            save("phone", shopper(phone, shop.url))
            desktop = browser.new_page(viewport={"width": 1280, "height": 1100})
            desktop.goto(f"{shop.url}/en/")
            save("desktop", [shoot(desktop)])
            save("backoffice", merchant(phone, shop))
        finally:
            shop.kill()


if __name__ == "__main__":
    main()
