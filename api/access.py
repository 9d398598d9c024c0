"""Who is asking. `library()` is the only way from a request to anybody's cohorts."""

import hashlib
from dataclasses import dataclass
from urllib.parse import urlsplit

from flask import Request, g, request
from flask_login import LoginManager, UserMixin, current_user
from werkzeug.exceptions import Unauthorized

from ..core.store.library import Library
from ..core.store.users import LOCAL, User, find_user, has_session, sign_in_required, user_with_token
from .peers import is_own_account, unmapped

PROXY_HEADERS = ("forwarded", "via", "x-forwarded-", "x-real-ip", "x-original-", "cf-connecting-ip", "true-client-ip")

logins = LoginManager()


@dataclass
class Visitor(UserMixin):
    user: User
    session: str = ""

    def get_id(self) -> str:
        """Changes with the password, which ends the account's sessions."""
        return f"{self.user.name} {hashlib.sha256(self.user.password_hash.encode()).hexdigest()[:16]} {self.session}"


@logins.user_loader
def _from_cookie(id: str) -> Visitor | None:
    user, session = find_user(id.partition(" ")[0]), id.rpartition(" ")[2]
    visitor = Visitor(user, session) if user and has_session(session) else None
    return visitor if visitor and visitor.get_id() == id else None


@logins.request_loader
def _from_token(incoming: Request) -> Visitor | None:
    token = incoming.authorization.token if incoming.authorization else None
    user = user_with_token(token) if token else None
    return Visitor(user) if user else None


def library() -> Library:
    """The cohorts of whoever made the current request."""
    if is_local():
        return Library(LOCAL)
    if current_user.is_authenticated:
        return Library(current_user.user.owner)
    raise Unauthorized("Sign in, or send an API token.")


def admit() -> None:
    """Refuse a stranger. Of anybody else, tell the dashboard's components, which read it from `g`."""
    g.library, g.is_local = library(), is_local()
    g.user_name = current_user.user.name if current_user.is_authenticated else None
    g.public_address, g.reaches_others = public_address(), reaches_others()


def is_local() -> bool:
    """Whether there are no accounts and the request comes straight from this machine, and from the app's own user."""
    listening_on = request.environ.get("SERVER_NAME")
    on_loopback = is_loopback(listening_on) and is_loopback(request.remote_addr) and _names_loopback(request.host_url)
    return on_loopback and not (_relayed() or sign_in_required()) and is_own_account(request.environ)


def public_address() -> str:
    """The app's address as the visitor's browser has it, which a proxy may have changed in the Host header."""
    return request.origin or request.host_url.rstrip("/")


def reaches_others() -> bool:
    """Whether that address would work on another machine."""
    return not _names_loopback(public_address())


def _names_loopback(url: str) -> bool:
    return is_loopback(urlsplit(url).hostname)


def is_loopback(host: str | None) -> bool:
    try:
        return unmapped(host or "").is_loopback
    except ValueError:
        return host == "localhost"


def _relayed() -> bool:
    """Whether the request may have come from elsewhere, although it says loopback."""
    if any(name.lower().startswith(PROXY_HEADERS) for name, _ in request.headers):
        return True
    # No browser speaks HTTP/1.0. nginx does, when it is set up so barely that it adds no header.
    return request.environ.get("SERVER_PROTOCOL") == "HTTP/1.0" or reaches_others()
