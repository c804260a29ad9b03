from scrapy.exceptions import NotConfigured


class WarcRecorder:
    def __init__(self) -> None:
        raise NotConfigured
