"""The commands that work on a shop."""

from collections.abc import Callable, Iterator

from django.db import connection

from benchmarks.everything.cases.base import Case, Command, NotMeasured, ShopScene, Start
from benchmarks.everything.cases.jobs import new_products
from dallah.shop.accounts.roles import Role
from dallah.shop.accounts.tokens import create_token
from dallah.web.rendering.theme import theme_folder

AUDIT = "dallah check"


def cases() -> Iterator[Case]:
    for name, prepare in COMMANDS.items():
        target, _, note = name.partition(", ")
        yield Case((target,), lambda s, prepare=prepare: [prepare(s)], note)


def _import(s: ShopScene) -> Command:
    (s.folder / "new.csv").write_text(new_products(1000))
    return Command(["import", "new.csv", "--no-images", "--json"], '"created": 1000')


def _restore(s: ShopScene) -> Command:
    if not (s.folder / "shop.tar.gz").exists():
        raise NotMeasured("It needs the archive from `dallah backup`, which did not finish.")
    elsewhere = {"DALLAH_DATA": str(s.folder / "restored"), "DALLAH_DATABASE_URL": ""}
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("DROP DATABASE IF EXISTS restored")
            cursor.execute("CREATE DATABASE restored")
        port = connection.settings_dict["PORT"]
        elsewhere["DALLAH_DATABASE_URL"] = f"postgresql://dallah@127.0.0.1:{port}/restored"
    return Command(["restore", "shop.tar.gz", "--force"], env=elsewhere)


def _revoke(s: ShopScene) -> Command:
    create_token("erp", Role.OWNER)
    return Command(["token", "revoke", "erp"])


def _copy_template(s: ShopScene) -> Command:
    (theme_folder("templates") / "storefront/footer.html").unlink(missing_ok=True)
    return Command(["theme", "copy", "storefront/footer.html"], "Edit")


COMMANDS: dict[str, Callable[[ShopScene], Command | Start]] = {
    AUDIT: lambda s: Command(["check"], "Nothing is wrong."),
    "dallah check, --deploy": lambda s: Command(["check", "--deploy"], "To fix", (1,)),
    "dallah serve": lambda s: Start("server"),
    "dallah worker": lambda s: Start("worker"),
    "dallah export, as CSV": lambda s: Command(["export", "products.csv"]),
    "dallah export, as XLSX": lambda s: Command(["export", "products.xlsx"]),
    "dallah backup": lambda s: Command(["backup", "shop.tar.gz", "--force"], "verified"),
    "dallah restore": _restore,
    "dallah import, 1,000 rows": _import,
    "dallah db sums": lambda s: Command(["db", "sums"]),
    "dallah recover": lambda s: Command(["recover"], "/admin/recover/"),
    "dallah token create": lambda s: Command(["token", "create", "erp"], "dallah_"),
    "dallah token list": lambda s: Command(["token", "list"], "benchmark"),
    "dallah token revoke": _revoke,
    "dallah theme list": lambda s: Command(["theme", "list"], "footer.html"),
    "dallah theme copy": _copy_template,
}
