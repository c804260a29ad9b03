import errno

import pytest
from scrapy import Request
from scrapy.exceptions import DownloadFailedError

from crawler_project.mirror.large_files import LargeFiles


def test_a_failed_download_is_cleared_away_and_only_a_write_error_is_raised(tmp_path):
    draft = tmp_path / "draft"
    request = Request("http://site.test/big.zip", meta={"body_file": str(draft)})
    draft.touch()
    LargeFiles.discard(request, DownloadFailedError("connection lost"))
    assert not draft.exists()
    draft.touch()
    with pytest.raises(OSError, match="No space"):
        LargeFiles.discard(request, OSError(errno.ENOSPC, "No space left on device"))
    assert not draft.exists()
