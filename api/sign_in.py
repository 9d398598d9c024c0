"""The sign-in form, with its attempts throttled."""

import re
from datetime import timedelta

from flask import Blueprint, Flask, redirect, render_template, request, session
from flask.sessions import SecureCookieSessionInterface
from flask_limiter import Limiter
from flask_limiter.util import get_remote_address
from flask_login import login_user, logout_user
from werkzeug import Response

from subtype_explorer.api.access import Visitor, logins
from subtype_explorer.jobs.queue import redis_url
from subtype_explorer.store.users import session_key, user_with_password, users

FAILURES_PER_NAME = "5 per minute; 30 per hour"
FAILURES_PER_ADDRESS = "30 per minute"
THROTTLED = "Too many wrong attempts. Wait a few minutes, then try again."


class Cookies(SecureCookieSessionInterface):
    def get_cookie_secure(self, app: Flask) -> bool:
        return request.is_secure or request.headers.get("X-Forwarded-Proto") == "https"


def add_sign_in(server: Flask) -> None:
    server.secret_key = session_key()
    server.session_interface = Cookies()
    server.config.update(
        SESSION_COOKIE_NAME="subtypes", SESSION_COOKIE_SAMESITE="Lax", PERMANENT_SESSION_LIFETIME=timedelta(hours=12)
    )
    logins.init_app(server)
    limiter = Limiter(
        get_remote_address, app=server, storage_uri=redis_url() or "memory://", in_memory_fallback_enabled=True
    )
    routes = Blueprint("sign_in", __name__)
    routes.get("/sign-in")(form)
    throttled = attempt
    for limit, key in ((FAILURES_PER_NAME, _name), (FAILURES_PER_ADDRESS, get_remote_address)):
        throttled = limiter.limit(limit, key_func=key, deduct_when=_failed, error_message=THROTTLED)(throttled)
    routes.post("/sign-in")(throttled)
    routes.post("/sign-out")(leave)
    server.register_blueprint(routes)


def form(problem: str = "") -> str:
    return render_template("sign_in.html", problem=problem, has_accounts=bool(users()))


def attempt() -> Response | tuple[str, int]:
    user = user_with_password(_name(), request.form.get("password", ""))
    if user is None:
        return form("That name and password do not match."), 401
    session.clear()
    login_user(Visitor(user))
    wanted = request.args.get("next", "")
    return redirect(wanted if re.fullmatch(r"(/[\w.-]+)+", wanted) else "/", 303)


def leave() -> Response:
    logout_user()
    response = redirect("/sign-in", 303)
    response.headers["Clear-Site-Data"] = '"storage"'  # the last View, with its sample ids
    return response


def _name() -> str:
    return request.form.get("name", "").strip().lower()[:100] or "-"


def _failed(response: Response) -> bool:
    return response.status_code == 401
