"""Whether requesting a link would change something on the site, judged by its URL and by how a page presents it.

Each judgement gives its reason as a clause, or None for a link that only reads. Logged in, doubt counts as acting.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from urllib.parse import unquote, unquote_plus

from msgspec import Struct

from siterecon.formats import action_words as words
from siterecon.formats.html import Anchor, Page
from siterecon.formats.media import is_media_url
from siterecon.formats.urls import path_of, target_of
from siterecon.model.messages import msg

_MAX_LABEL = 60  # characters; a longer one is a headline
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_a-zA-Z]+")
_ID = re.compile(r"\d+|[0-9a-f-]{16,}")
_DATED_POST = re.compile(r"/(?:19|20)\d\d/\d\d(?:/\d\d)?/[^/]+/?$")
_PHPBB_HASH = re.compile(r"[0-9a-f]{8}")
_SUFFIX = re.compile(r"\.([a-z][a-z0-9]{0,5})$", re.IGNORECASE)
_LABEL_WORDS = re.compile(r"[^\W\d_](?:.*[^\W\d_])?")  # without the icons, brackets and counts around them
_ASIDE = re.compile(r" ?[(\[（【“\"].*")  # as in "Log out (admin)"
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method", "data-ajax-method")
_CONFIRM_ATTRIBUTES = frozenset({"data-confirm", "data-turbo-confirm", "hx-confirm"})
_STYLE_SUFFIXES = frozenset({"css", "js", "mjs"})
_PROGRAM_SUFFIXES = words.SCRIPT_SUFFIXES | words.PAGE_SUFFIXES
_ANY_VERB = words.VERBS | words.DOUBTFUL_VERBS
_LONG_VERBS = tuple(verb for verb in words.VERBS if len(verb) > 3)


class LinkMarks(Struct):
    """The links of a page that are not plain ones."""

    acting: dict[str, str] = {}  # each with its reason
    forms: set[str] = set()  # a script sends these as POST or DELETE; a GET of the same URL often shows the record
    nofollow: set[str] = set()


def action_in_url(url: str, logged_in: bool) -> str | None:
    path, _, query = target_of(url).partition("?")
    reason = _action_in_query(url, query, logged_in) if query else None
    if reason:
        return reason
    if is_media_url(url) and not logged_in:
        return None
    segment = _acting_segment(path, logged_in)
    if segment is None:
        return None
    if not query and _is_manual_page(path, segment):
        return None
    return msg('its path says "{segment}"', segment=segment)


def mark_links(page: Page, urls: Iterable[str], logged_in: bool) -> LinkMarks:
    """One acting label is enough to mark a URL. The other marks hold only if the page has no plain link to it."""
    marks = LinkMarks()
    plain = set()
    for anchor in page.anchors_to(urls):
        attributes = anchor.attributes
        if _sends_form(attributes):
            marks.forms.add(anchor.url)
            continue
        reason = _action_in_anchor(anchor, logged_in)
        if reason:
            marks.acting[anchor.url] = reason
        elif _says_nofollow(attributes):
            marks.nofollow.add(anchor.url)
        else:
            plain.add(anchor.url)
    marks.nofollow -= plain
    marks.forms -= plain | marks.nofollow
    return marks


def _action_in_query(url: str, query: str, logged_in: bool) -> str | None:
    for parameter in re.split("[&;]", query):
        name, _, value = map(unquote_plus, parameter.partition("="))
        if _is_nonce(url, name, value):
            return msg('it carries a token, "{name}"', name=name)
        if _name_acts(name, logged_in) or _value_acts(name.lower(), value, logged_in):
            return msg('its parameter "{name}" asks for an action', name=name)
    return None


def _is_nonce(url: str, name: str, value: str) -> bool:
    joined = "".join(_split(name))
    if joined.endswith(words.NONCES) or joined.startswith(("csrf", "xsrf")):
        return "annonce" not in joined  # French for an advertisement
    if joined in words.TOKENS:  # on a file, a token only signs the download
        suffix = _suffix(path_of(url))
        return not suffix or suffix in _PROGRAM_SUFFIXES
    if joined == "hash":
        is_php = path_of(url).endswith(".php")
        return is_php and bool(_PHPBB_HASH.fullmatch(value))
    is_named_by_token = len(name) == 32 and bool(_ID.fullmatch(name))  # as in Joomla
    return is_named_by_token and value == "1"


@lru_cache(maxsize=1024)
def _name_acts(name: str, logged_in: bool) -> bool:
    """As in `?add-to-cart=12`, `?delete=4` and `?remove_item=7`."""
    parts = _split(name)
    joined = "".join(parts)
    if joined in words.VERBS or _is_order(parts, words.VERBS):
        return True
    if not logged_in or not parts:
        return False
    return parts[0] in words.VERBS or joined in words.DOUBTFUL_VERBS or _is_order(parts, _ANY_VERB)


def _value_acts(name: str, value: str, logged_in: bool) -> bool:
    if name in words.ACTION_PARAMETERS or name.endswith(("_action", "[action]")):
        return _is_acting_order(_split(value), logged_in) if value else False
    if name == "title":
        return _is_acting_special_page(value.partition("/")[0])
    if name in ("mode", "mod") and value in ("post", "quote", "logging"):  # phpBB and Discuz!
        return True
    is_path_in_search = name in ("q", "s") and "/" in value  # as in Drupal and ThinkPHP
    is_route = name in words.ROUTE_PARAMETERS or is_path_in_search
    if is_route or "/" in name:  # the latter as in index.php?/notes/4/delete
        return bool(_acting_segment(f"/{value or name}", logged_in))
    return False


def _is_acting_order(parts: tuple[str, ...], logged_in: bool) -> bool:
    """The value of a parameter such as `action`."""
    joined = "".join(parts)
    if joined.startswith(_LONG_VERBS) and not joined.startswith(("editorial", "edition")):
        return True
    if joined.endswith(_LONG_VERBS) and not joined.endswith("credit"):
        return True
    if _has_any(parts, _ANY_VERB) or joined in words.ORDERS:
        return True
    if any(joined.removesuffix(thing) in _ANY_VERB for thing in words.OBJECTS):
        return True
    only_reads = _has_any(parts, words.READING_WORDS) or joined.startswith(("view", "show", "list"))
    return logged_in and not only_reads


def _acting_segment(path: str, logged_in: bool) -> str | None:
    segments = [segment for segment in path.split("/") if segment]
    for index, segment in enumerate(segments):
        if _may_act(segment) and _segment_acts(path, segments, index, logged_in):
            return unquote(segment)[:_MAX_LABEL]
    return None


@lru_cache(maxsize=4096)
def _may_act(segment: str) -> bool:
    """A quick test that nearly every segment fails."""
    name = _name_of(segment)
    parts = _split(name)
    joined = "".join(parts)
    if ":" in name or _has_any(parts, _ANY_VERB):
        return True
    return joined.startswith(_LONG_VERBS) or joined.endswith(_LONG_VERBS)


def _segment_acts(path: str, segments: list[str], index: int, logged_in: bool) -> bool:
    name = _name_of(segments[index])
    suffix = _suffix(segments[index])
    if ":" in name:
        return _is_acting_special_page(name)
    parts = _split(name)
    joined = "".join(parts)
    is_last = index == len(segments) - 1
    before = [segment.lower() for segment in segments[:index]]
    follows_id = _ends_in_id(before) and not _DATED_POST.search(path)
    if _suffix(path) in _STYLE_SUFFIXES:
        return False
    if suffix in words.SCRIPT_SUFFIXES:
        return _script_acts(parts, logged_in)
    if suffix and suffix not in words.PAGE_SUFFIXES:
        return False
    if not follows_id and _is_subject(path, before, is_last, logged_in):
        return False
    if joined in words.COMMANDS:
        return True
    if suffix and not (logged_in or follows_id):
        return False
    if _is_plain_order(parts) or (is_last and joined in words.LAST_STEPS):
        return True
    is_verb_and_noun = len(parts) == 2 and parts[0] in words.VERBS
    if logged_in and is_verb_and_noun:
        return True
    is_doubtful = joined in words.DOUBTFUL_VERBS or _is_order(parts, words.DOUBTFUL_VERBS)
    has_object = (follows_id and is_last) or _has_any(before, words.BASKETS)
    return is_doubtful and (logged_in or has_object)


def _ends_in_id(segments: list[str]) -> bool:
    return bool(segments and _ID.fullmatch(segments[-1]))


def _is_plain_order(parts: tuple[str, ...]) -> bool:
    joined = "".join(parts)
    return joined in words.VERBS or _is_order(parts, words.VERBS) or _is_order_in_one_word(joined)


def _is_order_in_one_word(word: str) -> bool:
    """As in `wikiedit` and `deletepost`."""
    things = [word.removesuffix(verb) for verb in _LONG_VERBS if word.endswith(verb)]
    things += [word.removeprefix(verb) for verb in _LONG_VERBS if word.startswith(verb)]
    return _has_any(things, words.OBJECTS)


def _is_manual_page(path: str, segment: str) -> bool:
    """As `/reference/import.html`: a file with no more than a doubtful verb, and no record for it to act on."""
    if _suffix(path) not in words.PAGE_SUFFIXES:
        return False
    names = map(_name_of, path.split("/"))
    if any(map(_ID.fullmatch, names)):
        return False
    parts = _split(path)
    if _has_any(parts, words.VERBS) or _has_any(parts, words.BASKETS):
        return False
    is_doubtful = _has_any(_split(segment), words.DOUBTFUL_VERBS)
    return is_doubtful and not _acting_segment(path, logged_in=False)


def _script_acts(parts: tuple[str, ...], logged_in: bool) -> bool:
    """The name of a program, as in `delete_comment.php`, is no headline."""
    joined = "".join(parts)
    if joined in words.VERBS or joined in words.LAST_STEPS:
        return True
    if any(joined.removesuffix(thing) in words.VERBS for thing in words.OBJECTS):
        return True
    verbs = _ANY_VERB if logged_in else words.VERBS
    return len(parts) <= 3 and _has_any(parts, verbs)


def _is_subject(path: str, before: list[str], is_last: bool, logged_in: bool) -> bool:
    """As in /wiki/Delete and /docs/commands/del."""
    parent = before[-1] if before else ""
    if is_last and (parent == "wiki" or _DATED_POST.search(path)):
        return True
    if logged_in:
        return False
    return _has_any(before, words.MANUALS) or (is_last and parent in words.INDEXES)


def _is_order(parts: tuple[str, ...], verbs: frozenset[str]) -> bool:
    """A verb and its object, as in `delete-comment` or `postEdit`."""
    if len(parts) != 2:
        return False
    first, second = parts
    if first in verbs:
        return second == "id" or second.removesuffix("s") in words.OBJECTS
    return second in verbs and first in words.OBJECTS


def _is_acting_special_page(title: str) -> bool:
    namespace, _, page = title.lower().partition(":")
    return namespace in words.SPECIAL_NAMESPACES and page in words.SPECIAL_PAGES


def _sends_form(attributes: dict[str, str | None]) -> bool:
    for name in _METHOD_ATTRIBUTES:
        method = attributes.get(name)
        if method and method.lower() != "get":
            return True
    return False


def _says_nofollow(attributes: dict[str, str | None]) -> bool:
    relations = attributes.get("rel")
    if not relations:
        return False
    return "nofollow" in relations.lower().replace(",", " ").split()


def _action_in_anchor(anchor: Anchor, logged_in: bool) -> str | None:
    script = anchor.attributes.get("onclick") or ""
    if "confirm(" in script or _has_any(anchor.attributes, _CONFIRM_ATTRIBUTES):
        return msg("it asks for confirmation")
    for label in anchor.labels:
        acts = len(label) <= _MAX_LABEL and _label_acts(label, logged_in)
        if acts and not _names_its_page(anchor, label, logged_in):
            return msg('its label says "{label}"', label=label)
    return None


@lru_cache(maxsize=4096)
def _label_acts(label: str, logged_in: bool) -> bool:
    found = _LABEL_WORDS.search(label.lower())
    if not found or label.endswith("()"):
        return False
    text = found[0]
    if logged_in:
        if _is_log_out(text):
            return True
        pattern = _pattern(f"{words.ACTING_LABEL}|{words.DOUBTFUL_LABEL}")
        text = _ASIDE.sub("", text)
    else:
        pattern = _pattern(words.ACTING_LABEL)
    choices = [choice.strip() for choice in re.split("[/|]", text)]  # as in "Log in / Register"
    return all(map(pattern.fullmatch, choices))


def _is_log_out(label: str) -> bool:
    """Also beside a word or two, as in "Hello Li, log out"."""
    pattern = _pattern(rf"(?:^|[ ,，|/])(?:{words.LOG_OUT_LABEL})(?!\w)")
    return label.count(" ") < 3 and bool(pattern.search(label))


def _names_its_page(anchor: Anchor, label: str, logged_in: bool) -> bool:
    """Whether the label is the subject of what it leads to, as "DELETE" is in a manual."""
    reference = anchor.attributes.get("href") or ""
    has_fragment = bool(reference.partition("#")[2])
    if has_fragment and not _label_acts(label, logged_in=False):  # "Reply" leads to the form below an article
        return True
    path, _, query = target_of(anchor.url).partition("?")
    if query:
        return False
    suffix = _suffix(path)
    is_document = bool(suffix) and suffix not in words.SCRIPT_SUFFIXES
    if has_fragment and (is_document or not logged_in):
        return True
    name = _name_of(path.rstrip("/").rpartition("/")[2])
    name_parts = _split(name)
    is_named_so = "".join(_split(label)) in "".join(name_parts)
    if is_named_so and len(name_parts) > 2:  # a headline
        return True
    folders = path.lower().split("/")[:-1]
    if logged_in:
        return is_named_so and (is_document or "wiki" in folders)
    if is_document and not name.isdigit():
        return True
    return is_named_so and _has_any(folders, words.MANUALS | words.INDEXES)


@cache
def _pattern(source: str) -> re.Pattern[str]:
    """Compiled on first use, since that takes longer than a short command does."""
    return re.compile(source)


def _has_any(parts: Iterable[str], known: frozenset[str]) -> bool:
    return not known.isdisjoint(parts)


def _split(name: str) -> tuple[str, ...]:
    return tuple(map(str.lower, _WORD.findall(name)))


def _name_of(segment: str) -> str:
    return _SUFFIX.sub("", unquote(segment.partition(";")[0]))


def _suffix(path: str) -> str:
    found = _SUFFIX.search(path.partition(";")[0])
    return found[1].lower() if found else ""
