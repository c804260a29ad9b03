"""The arguments of an audit."""

from pathlib import Path

from w3lib.url import file_uri_to_path

from crawler_project.arguments import values
from crawler_project.arguments.declared import FollowArguments
from crawler_project.arguments.declaring import argument
from crawler_project.content.extraction import Plan
from crawler_project.urls.parts import is_local


class AuditArguments(FollowArguments):
    check_links: bool = argument(
        True, "Check outside links and files too. 0 asks no other site", values.switch
    )
    sitemaps: bool = argument(True, "Also start from what the site's sitemaps list", values.switch)
    base_url: str | None = argument(
        None,
        "Where a folder is published. Without it, its home page's canonical or its sitemap tells",
        values.url,
    )
    clean_urls: bool = argument(False, "In a folder, /about is about.html, as on GitHub Pages", values.switch)

    @property
    def root(self) -> Path | None:
        return Path(file_uri_to_path(self.seed)) if self.seed and is_local(self.seed) else None

    def check(self) -> None:
        super().check()
        if self.root and (self.seeds or not self.root.is_dir()):
            raise ValueError("seed: give a URL, or one folder that holds a whole site")
        if not self.root and (self.base_url or self.clean_urls):
            raise ValueError("base_url and clean_urls are for a folder")
        if not self.keep_pages:
            raise ValueError("keep_pages: an audit reads the pages that its job keeps")

    def plan(self) -> Plan:
        """No rows."""
        return Plan()
