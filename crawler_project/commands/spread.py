import argparse
from dataclasses import replace

from scrapy.spiderloader import get_spider_loader
from scrapy.utils.conf import arglist_to_dict, feed_complete_default_values_from_settings

from crawler_project.commands.crawl import load_spider
from crawler_project.console.command import ProjectCommand, add_spider_arguments, spider_arguments
from crawler_project.content.extraction import Plan
from crawler_project.export.feeds import feed_layout
from crawler_project.export.targets import Target
from crawler_project.program import PROGRAM
from crawler_project.refusal import WrongArguments


class Command(ProjectCommand):
    """Run one crawl on several scrapyd servers, split by site"""

    def syntax(self) -> str:
        return "SPIDER -a seeds=FILE -o FILE [--node URL ...]"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add_spider_arguments(parser, "set a spider argument")
        for flags, name, metavar, meaning in (
            (["-o", "--output"], "append", "FILE", "add the rows to FILE"),
            (["-O", "--overwrite-output"], "overwrite", "FILE", "replace FILE with the rows"),
        ):
            parser.add_argument(*flags, dest=name, action="append", default=[], metavar=metavar, help=meaning)
        parser.add_argument(
            "--node",
            action="extend",
            nargs="+",
            default=[],
            metavar="URL",
            help="a scrapyd server, or a target's name (default: the targets in scrapy.cfg)",
        )

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        from crawler_project.spread.nodes import find_nodes
        from crawler_project.spread.order import Order
        from crawler_project.spread.spread import spread

        assert self.settings is not None
        settings = self.settings
        loader = get_spider_loader(settings)
        if not args:  # --node takes every word that follows it.
            args = [word for word in opts.node if word in loader.list()][-1:]
            if args:
                opts.node.remove(args[0])
        if len(args) != 1:
            raise WrongArguments(f"Name one spider, as in: {PROGRAM} spread linkspider -a seeds=FILE -o FILE")
        spider = load_spider(loader, args[0])
        order = Order.parse(spider, spider_arguments(opts), arglist_to_dict(opts.set), settings)
        targets = self._targets(opts, order.columns, order.plan)
        nodes = find_nodes(opts.node, settings["BOT_NAME"], order.spider)
        self.exitcode = spread(order, nodes, targets, settings)

    def _targets(self, opts: argparse.Namespace, columns: tuple[str, ...] | None, plan: Plan) -> list[Target]:
        assert self.settings is not None
        settings = self.settings
        if bool(opts.append) == bool(opts.overwrite):
            raise WrongArguments("Say where the rows go, with either -o FILE or -O FILE.")
        layout = feed_layout(feed_complete_default_values_from_settings({}, settings), columns, plan)
        names = dict.fromkeys(opts.append or opts.overwrite)
        return [replace(Target.named(name, None, append=bool(opts.append)), layout=layout) for name in names]
