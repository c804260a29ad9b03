"""Format 1 kept the secret parts of a seed in its URLs. Only a crawl that resumes the job knows them."""

from crawler_project.store.database import Database
from crawler_project.urls.secrets import masked


def mask_urls(store: Database, secrets: dict[str, str]) -> None:
    """Put the placeholders in, or each page would be fetched once more under its masked URL."""
    seed = store.value("SELECT url FROM urls ORDER BY id LIMIT 1") or ""
    if masked(seed, secrets) == seed:
        return
    for placeholder, secret in secrets.items():
        store.execute(
            "UPDATE OR IGNORE urls SET url = replace(url, ?1, ?2), key = replace(key, ?1, ?2)"
            " WHERE instr(url, ?1)",
            (secret, placeholder),
        )
    store.set("command", masked(store.get("command", ""), secrets))
