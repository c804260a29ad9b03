"""The secret parts of a seed from the environment exist on the wire only.

They go into a request as it is sent, and out of the answer as it arrives. So the queue, rows, log, WARC
and mirror see a placeholder, also where the site repeats the secret in its links.
"""

from collections.abc import Awaitable, Callable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import BodyFileResponse, Headers, Response

from crawler_project.fetch.bodies import BodyMiddleware
from crawler_project.fetch.headers import is_on_seed_site
from crawler_project.urls.parts import site_of
from crawler_project.urls.secrets import masked


class SeedSecrets:
    def __init__(self, crawler: Crawler, download: Callable[[Request], Awaitable[Response]]) -> None:
        ((self._site, self._secrets),) = crawler.settings.getdict("SEED_SECRETS").items()
        self._download = download
        self._bodies = BodyMiddleware(crawler)

    async def download(self, request: Request) -> Response:
        url = request.url
        if site_of(url) == self._site and is_on_seed_site(request):
            for placeholder, secret in self._secrets.items():
                url = url.replace(placeholder, secret)
        sent = request.replace(url=url)
        try:
            response = await self._download(sent)
        except Exception as error:
            error.args = tuple(
                masked(arg, self._secrets) if isinstance(arg, str) else arg for arg in error.args
            )
            raise
        finally:
            request.meta.update(sent.meta)
        headers = Headers({name: list(map(self._mask, values)) for name, values in response.headers.items()})
        if cookies := response.headers.getlist(b"Set-Cookie"):
            headers[b"Set-Cookie"] = cookies  # They go back to the site, and nowhere else.
        # These headers do not have the lines as they came, so a WARC gets the masked ones.
        response = response.replace(url=request.url, headers=headers)
        if isinstance(response, BodyFileResponse):
            return response
        plain = await self._bodies.process_response(request, response)
        body = self._mask(plain.body)
        plain.headers[b"Content-Length"] = len(body)
        return plain.replace(body=body)

    def _mask(self, data: bytes) -> bytes:
        return masked(data.decode("latin-1"), self._secrets).encode("latin-1")
