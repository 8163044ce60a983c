"""Login pages and their forms."""

import copy
import re
import secrets
from urllib.parse import unquote, urlencode

from msgspec import Struct
from turbohtml import Element
from w3lib.encoding import resolve_encoding

from siterecon.formats.html import Page
from siterecon.formats.urls import host_of, path_of

_CONTROLS = "input, button, select, textarea"
_NAME_ESCAPES = str.maketrans({'"': "%22", "\r": "%0D", "\n": "%0A"})
_LOGIN_HOST = re.compile(r"(?:login|signin|passport|sso|auth|authserver|cas|idp|accounts)\.[^.]+\.")
_LOGIN_NAME = r"(?:(?:wp|user|service|member|admin|account|do|to)[-_]?)?(?:log[-_]?[io]n|sign[-_]?[io]n|sso|authorize)"
_LOGIN_PATH = re.compile(
    rf"/{_LOGIN_NAME}(?:[-_]?(?:form|page))?(?:\.\w{{2,6}})?(?:;[^/]*)?(?:/|$)|/special:userlogin", re.IGNORECASE
)
_LOGIN_QUERY = re.compile(
    rf"(?:^|&)(?:(?:action|act|do|op|mode?|a|c|r|route|view|page|title)=(?:[\w/]*[/:])?)?{_LOGIN_NAME}(?:&|$)",
    re.IGNORECASE,
)


class LoginForm(Struct, frozen=True):
    action: str | None
    posts: bool
    is_multipart: bool
    encoding: str
    fields: list[tuple[str, str]]  # what a browser would send untouched, hidden fields included
    user_field: str | None
    password_field: str


def is_login_url(url: str) -> bool:
    if _LOGIN_HOST.match(host_of(url)):
        return True
    path = unquote(path_of(url))
    query = unquote(url.partition("?")[2])
    return bool(_LOGIN_PATH.search(path) or _LOGIN_QUERY.search(query))


def find_login_form(page: Page) -> LoginForm | None:
    """The first form with exactly one password field. One with two is for signing up or changing it."""
    for form in page.tree.select("form"):
        controls = _controls(page, form)
        passwords = list(filter(_is_for_a_password, controls))
        if len(passwords) == 1:
            return _read_form(page, form, controls, passwords[0])
    return None


def encode_form(form: LoginForm, fields: list[tuple[str, str]]) -> tuple[bytes, str]:
    """The body to post, and its Content-Type."""
    if not form.is_multipart:
        body = urlencode(fields, encoding=form.encoding, errors="xmlcharrefreplace")
        return body.encode(), "application/x-www-form-urlencoded"
    boundary = secrets.token_hex(16)
    lines = []
    for name, value in fields:
        escaped = name.translate(_NAME_ESCAPES)
        lines += [f"--{boundary}", f'Content-Disposition: form-data; name="{escaped}"', "", value]
    body = "\r\n".join([*lines, f"--{boundary}--", ""])
    return body.encode(form.encoding, "xmlcharrefreplace"), f"multipart/form-data; boundary={boundary}"


def _encoding(page: Page, form: Element) -> str:
    labels = (form.attr("accept-charset") or "").replace(",", " ").split()
    encoding = next(filter(None, map(resolve_encoding, labels)), page.encoding)
    if encoding.startswith("utf"):  # a page in UTF-16 sends UTF-8
        return "utf-8"
    return encoding


def _controls(page: Page, form: Element) -> list[Element]:
    """Those inside it, and those elsewhere that name it."""
    form_id = form.attr("id")
    inside = [control for control in form.select(_CONTROLS) if control.attr("form") is None]
    named = [control for control in page.tree.select("[form]") if control.attr("form") == form_id]
    return inside + named


def _read_form(page: Page, form: Element, controls: list[Element], password: Element) -> LoginForm:
    # Enter in the password field presses the first button, whose attributes outrank the form's.
    button = next((control for control in controls if _type(control) in ("submit", "image")), None)

    def setting(name: str) -> str:
        own = button.attr(f"form{name}") if button is not None else None
        return own or form.attr(name) or ""

    before = controls[: controls.index(password)]
    users = [control.attr("name") for control in before if _is_for_a_name(control)]
    return LoginForm(
        action=page.resolve(setting("action") or page.url),
        posts=setting("method").lower() == "post",
        is_multipart=setting("enctype").lower() == "multipart/form-data",
        encoding=_encoding(page, form),
        fields=_entries(form, controls) + _button_entries(button),
        user_field=users[-1] if users else None,
        password_field=password.attr("name") or "",
    )


def _entries(form: Element, controls: list[Element]) -> list[tuple[str, str]]:
    """The parser gives the entries of what a form contains, so a copy is made to contain its own controls."""
    whole = copy.deepcopy(form).remove("[form]")
    attached = [control for control in controls if control.attr("form") is not None]
    whole.extend([copy.deepcopy(control) for control in attached])
    return [(name, value.replace("\n", "\r\n")) for name, value in whole.form_data()]


def _button_entries(button: Element | None) -> list[tuple[str, str]]:
    if button is None:
        return []
    name = button.attr("name")
    if _type(button) == "image":
        prefix = f"{name}." if name else ""
        return [(f"{prefix}x", "0"), (f"{prefix}y", "0")]
    if not name:
        return []
    return [(name, button.attr("value") or "")]


def _is_for_a_password(control: Element) -> bool:
    return _type(control) == "password" and bool(control.attr("name"))


def _is_for_a_name(control: Element) -> bool:
    is_text = control.tag == "input" and _type(control) in ("text", "email", "tel", "number")
    return is_text and bool(control.attr("name")) and "disabled" not in control.attrs


def _type(control: Element) -> str:
    usual = "submit" if control.tag == "button" else "text"
    return (control.attr("type") or usual).lower()
