"""The user's own login: credentials from options and the environment, and a login form."""

import os
import re

from siterecon.config.options import CrawlOptions
from siterecon.crawler.endings import CrawlEnded, ending_for
from siterecon.formats.cookies import parse_cookies_txt
from siterecon.formats.html import Page
from siterecon.formats.logins import LoginForm, encode_form, find_login_form
from siterecon.formats.urls import origin_of, resolve
from siterecon.model.crawl import Ending
from siterecon.model.errors import InputError
from siterecon.model.exchange import Exchange, Fetch, Role
from siterecon.model.messages import msg
from siterecon.net.client import Client
from siterecon.net.credentials import Credentials
from siterecon.net.transport import Request
from siterecon.storage.files import read_text

USER_VARIABLE = "SITERECON_USER"
PASSWORD_VARIABLE = "SITERECON_PASSWORD"

VARIABLE_REFERENCE = re.compile(r"\$\{(\w+)\}")


class NoLoginForm(InputError):
    pass


def credentials_for(options: CrawlOptions, origins: set[str]) -> Credentials:
    headers = {name: _expanded(value) for name, value in options.headers.items()}
    cookies = []
    if options.cookies:
        cookies = parse_cookies_txt(read_text(options.cookies), str(options.cookies))
    basic_auth = None
    if options.basic_auth:
        basic_auth = required_variable(USER_VARIABLE), required_variable(PASSWORD_VARIABLE)
    credentials = Credentials(origins, headers, cookies, basic_auth)
    for field, value in [*options.headers.items(), *options.login_fields.items()]:
        for variable in VARIABLE_REFERENCE.findall(value):
            credentials.keep_secret(variable, required_variable(variable), [field])
    if options.login:
        _keep_password_secret(credentials, required_variable(USER_VARIABLE))
    return credentials


def _keep_password_secret(credentials: Credentials, known_by: str) -> None:
    """`known_by` may stand before it on a page: the user's name, or the name of its field."""
    credentials.keep_secret(PASSWORD_VARIABLE, required_variable(PASSWORD_VARIABLE), [known_by])


def log_in(client: Client, options: CrawlOptions, site: str) -> None:
    """Fill in the form at `options.login` as a browser would. robots.txt governs these requests like any other."""
    url = resolve(site, options.login or "")
    if url is None:
        raise InputError(
            msg("--login {login} is not a web address. Give the URL of the login page.", login=options.login)
        )
    page = Page.of(_reply(client.fetch(Request(url=url, role=Role.LOGIN), "login")))
    form = find_login_form(page) if page else None
    if page is None or form is None or not form.posts:
        raise NoLoginForm(
            msg("{url} has no form that posts a password. Log in with a browser, and use --cookies.", url=url)
        )
    if form.action is None or origin_of(form.action) not in client.credentials.origins:
        raise InputError(
            msg("The form at {url} sends the password to another origin. Use a browser and --cookies.", url=url)
        )
    _keep_password_secret(client.credentials, form.password_field)
    body, content_type = encode_form(form, _filled_in(form, options))
    headers = {"Content-Type": content_type, "Referer": page.url, "Origin": origin_of(page.url)}
    fetch = client.fetch(Request(url=form.action, headers=headers, form=body, retry=False, role=Role.LOGIN), "login")
    # Login often ends on an account page that robots.txt closes. The cookie is set by then.
    if not (fetch.hops and fetch.refusal and fetch.refusal.reason == "robots"):
        after = Page.of(_reply(fetch))
        if after and find_login_form(after):
            reason = msg(
                "The login failed: the site shows its form again. Check {user_variable} and {password_variable}.",
                user_variable=USER_VARIABLE,
                password_variable=PASSWORD_VARIABLE,
            )
            raise CrawlEnded(Ending.REFUSED, reason)
    client.credentials.keep_session_secret()


def _filled_in(form: LoginForm, options: CrawlOptions) -> list[tuple[str, str]]:
    typed = {form.password_field: required_variable(PASSWORD_VARIABLE)}
    if form.user_field:
        typed[form.user_field] = required_variable(USER_VARIABLE)
    for name, value in options.login_fields.items():
        typed[name] = _expanded(value)
    fields = [(name, typed.get(name, value)) for name, value in form.fields]
    present = dict(fields)
    return fields + [(name, value) for name, value in typed.items() if name not in present]


def _reply(fetch: Fetch) -> Exchange:
    if fetch.found:
        return fetch.found
    ended = fetch.refusal and ending_for(fetch.refusal)
    if ended:
        raise ended
    was_refused = fetch.final is None or fetch.final.status in (400, 401, 403, 422)
    ending = Ending.REFUSED if was_refused else Ending.UNKNOWN
    raise CrawlEnded(ending, msg("The login failed: {problem}.", problem=fetch.problem))


def _expanded(value: str) -> str:
    return VARIABLE_REFERENCE.sub(lambda found: required_variable(found[1]), value)


def required_variable(name: str) -> str:
    if not os.environ.get(name):
        raise InputError(
            msg("The environment variable {name} is not set. Set it, and run the command again.", name=name)
        )
    return os.environ[name]
