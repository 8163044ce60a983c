"""What kind of file a URL or a media type stands for."""

import re

from siterecon.formats.urls import path_of


def _suffixes(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PICTURES = _suffixes("avif bmp gif heic ico jpeg jpg png psd svg tif tiff webp")
_FONTS = _suffixes("eot otf ttf woff woff2")
_SOUND_AND_VIDEO = _suffixes(
    "aac avi flac flv m4a m4v mkv mov mp3 mp4 mpeg mpg ogg ogv opus rm rmvb swf wav webm wma wmv"
)
_PACKAGES = _suffixes("7z apk bin bz2 deb dmg exe gz img iso jar msi pkg rar rpm tar tgz whl xz zip zst")
_FOR_PROGRAMS = _suffixes("atom css js json rss txt xml")
_DOCUMENTS = _suffixes("c csv doc docx eps epub h pdf ppt pptx ps py xls xlsx")

_MEDIA = _PICTURES | _FONTS | _SOUND_AND_VIDEO | _PACKAGES
_FURNITURE = _PICTURES | _FONTS | _FOR_PROGRAMS
_NO_PAGES = _MEDIA | _FOR_PROGRAMS | _DOCUMENTS
_MEDIA_TYPE = re.compile(r"(image|audio|video|font)/|application/(x-|vnd\.)?(zip|gzip|tar|7z|rar|bzip|xz|iso|android)")


def is_media_url(url: str) -> bool:
    """Images, audio, video, fonts and archives: large, and no pages."""
    return _suffix(path_of(url)) in _MEDIA


def is_file_url(url: str) -> bool:
    """Any kind of file but a web page."""
    return _suffix(path_of(url)) in _NO_PAGES


def is_furniture(path: str) -> bool:
    """What a site serves for browsers and crawlers, and not for readers."""
    if path.startswith("/.well-known"):
        return True
    return _suffix(path.partition("?")[0]) in _FURNITURE


def is_not_media(media_type: str) -> bool:
    return not _MEDIA_TYPE.match(media_type)


def _suffix(path: str) -> str:
    return path.rpartition(".")[2].lower()
