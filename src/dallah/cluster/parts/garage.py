"""One node of Garage, an S3 server, for pictures and invoices."""

from dallah.cluster.parts.values import Address, Login, word
from dallah.cluster.rendering import render

BUCKET = "dallah"
REGION = "garage"


def garage_files(listen: Address, *, rpc: Address, rpc_secret: str) -> dict[str, str]:
    """It keeps its data under the folder that it is started in."""
    values = {"listen": listen, "rpc": rpc, "rpc_secret": word(rpc_secret), "region": REGION}
    return render("garage", values)


def garage_setup(node: str, key: Login, *, capacity_gb: int) -> list[list[str]]:
    """The arguments of the `garage` commands that make a new node ready."""
    return [
        ["layout", "assign", "--zone", "main", "--capacity", f"{capacity_gb}G", word(node)],
        ["layout", "apply", "--version", "1"],
        ["key", "import", "--yes", key.user, key.password],
        ["bucket", "create", BUCKET],
        ["bucket", "allow", "--read", "--write", BUCKET, "--key", key.user],
    ]


def garage_settings(server: Address, key: Login) -> dict[str, str]:
    place = f"{server}/{BUCKET}?region={REGION}&tls=off"
    return {"DALLAH_STORAGE_URL": f"s3://{key.user}:{key.password}@{place}"}
