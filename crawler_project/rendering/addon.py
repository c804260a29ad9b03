"""Turns rendering on. Nothing else in this package is imported unless RENDER is set."""

import os
import shutil
from importlib.util import find_spec
from typing import Any

from scrapy.settings import BaseSettings

from crawler_project.refusal import Refusal, WrongArguments
from crawler_project.urls.resolve import resolve

RENDERERS = {
    "splash": "crawler_project.rendering.splash.Splash",
    "chromium": "crawler_project.rendering.chromium.Chromium",
}
_DEFAULTS = {"RENDER_WAIT": 10, "RENDER_QUIET": 0.25, "RENDER_PAGES": 4, "RENDER_SCROLLS": 30}
# A response comes here once it has passed the redirect and decompression middlewares.
_MIDDLEWARE_ORDER = 570

_CHROMIUM_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
_UNWANTED_FEATURES = (
    # Each window would load its own address bar as two web pages, and start a spare process.
    # That is more than half of the CPU time for a small page.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,"
    "WebUIReloadButton,SpareRendererForSitePerProcess,"
    # Chromium reads only the last --disable-features, so these repeat Playwright's.
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,"
    "DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch,ThirdPartyStoragePartitioning"
)
_CHROMIUM_FLAGS = (
    f"--disable-features={_UNWANTED_FEATURES}",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    # What Playwright cannot intercept (WebSockets, preconnects, WebRTC) must not get out either.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)


class Rendering:
    def update_settings(self, settings: BaseSettings) -> None:
        if not (name := settings["RENDER"]):
            return
        if name not in RENDERERS:
            raise WrongArguments(f"RENDER: must be {' or '.join(RENDERERS)}.")
        settings.setdict(_DEFAULTS, "addon")
        middleware = "crawler_project.rendering.middleware.RenderMiddleware"
        settings["DOWNLOADER_MIDDLEWARES"][middleware] = _MIDDLEWARE_ORDER
        settings["DOWNLOADER_MIDDLEWARES"]["crawler_project.rendering.middleware.CheckMiddleware"] = 1
        if name == "splash":
            _set_up_splash(settings)
        else:
            _set_up_chromium(settings)


def _set_up_splash(settings: BaseSettings) -> None:
    settings.set("SPLASH_URL", os.environ.get("SPLASH_URL") or "http://localhost:8050", "addon")
    if not resolve(settings["SPLASH_URL"], settings["SPLASH_URL"]):
        raise WrongArguments("SPLASH_URL: must be a URL, as in http://localhost:8050.")


def find_chromium(path: str | None = None) -> str | None:
    return next(filter(None, map(shutil.which, [path] if path else _CHROMIUM_NAMES)), None)


def _set_up_chromium(settings: BaseSettings) -> None:
    if not find_spec("scrapy_playwright"):
        raise Refusal("render=chromium needs scrapy-playwright. Install it: pip install scrapy-playwright")
    path = settings["CHROMIUM_PATH"] or os.environ.get("CHROMIUM_PATH")
    if not (program := find_chromium(path)):
        where = f"at {path}" if path else "on PATH"
        raise Refusal(f"Chromium was not found {where}. Install it, or name it with -s CHROMIUM_PATH=FILE.")
    # Chromium refuses to start its sandbox as root.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options: dict[str, Any] = {
        "executable_path": program,
        "chromium_sandbox": settings.getbool("CHROMIUM_SANDBOX", not is_root),
        # The crawl closes the browser, once the pages under way are done.
        "handle_sigint": False,
        "handle_sigterm": False,
    } | settings.getdict("PLAYWRIGHT_LAUNCH_OPTIONS")
    options["args"] = [*_CHROMIUM_FLAGS, *options.get("args", [])]
    changes = {"PLAYWRIGHT_LAUNCH_OPTIONS": options, "PLAYWRIGHT_RESTART_DISCONNECTED_BROWSER": False}
    settings.setdict(changes, "cmdline")
