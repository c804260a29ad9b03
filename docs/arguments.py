"""Prints docs/arguments.md from the spiders' own declarations: `make docs`."""

from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader

from crawler_project.arguments.declared import Arguments, SettingArguments
from crawler_project.content.columns import COLUMNS


def table(heading, introduction, rows):
    print(f"\n## {heading}\n\n{introduction}\n\n| Argument | Default | Meaning |\n|---|---|---|")
    for name, default, meaning in rows:
        print(f"| `{name}` | {default} | {meaning.replace('<', '&lt;')} |")


settings = Settings()
settings.setmodule("crawler_project.settings")
loader = get_spider_loader(settings)
any_spider, common = SettingArguments.described(), Arguments.described()

print("# Arguments\n\nGive each as `-a name=value`. `scrapy describe SPIDER` shows the same in the terminal.")
print("\n<!-- Written by `make docs`. -->")
table("Any spider", "A plain `scrapy.Spider` of your own takes these too.", any_spider)
rest = [row for row in common if row not in any_spider]
table("The project's spiders", "`idspider` takes a template in place of seeds.", rest)
for name in sorted(loader.list()):
    spider = loader.load(name)
    if hasattr(spider, "Arguments"):
        own = [row for row in spider.Arguments.described() if row not in common]
        table(name, f"`scrapy crawl {name} {spider.example}`", own)

print("\n## Columns\n\nFor `-a columns=`. The first ten are the default.\n\n| Column | Holds |\n|---|---|")
for column in COLUMNS.values():
    print(f"| `{column.name}` | {column.meaning} |")
