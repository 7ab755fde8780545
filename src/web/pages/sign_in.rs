//! Signing in, by a one-time link or from a Mini App's signed data, and out.

use anyhow::Result;
use axum::{
    extract::{Path, Request},
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use axum_extra::extract::{
    CookieJar,
    cookie::{Cookie, SameSite},
};
use secrecy::ExposeSecret;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};

use super::{
    guard::{self, COOKIE, SignedIn, Visitor},
    view::{self, RenderedPage},
};
use crate::{
    attention::once,
    decisions::Policy,
    hub::Hub,
    security::{secrets, signing},
    store::Tx,
    team::{
        Person, Reviewer,
        sessions::{self, LoginLink, SESSION_DAYS},
    },
    text,
    time::clock::{DAY, HOUR},
    wording::locale::Msg,
};

/// What a Mini App posts: the data that Telegram has signed, and the page that it has opened.
#[derive(Default, Deserialize)]
struct MiniAppForm {
    data: String,
    path: String,
}

/// The form on a link's own page.
#[derive(Default, Deserialize)]
#[serde(default)]
struct LinkForm {
    nonce: String,
    /// Where the link leads, which a repeat can no longer look up.
    path: String,
}

/// The word that names a path in a link to the bot: a card's id, or a page's after `p`.
fn start_word(path: &str) -> String {
    let card = pattern!(r"^/(decisions|proposals|pages)/([0-9]{1,18})(/|$)");
    match card.captures(path) {
        Some(found) if &found[1] == "pages" => format!("p{}", &found[2]),
        Some(found) => found[2].into(),
        None => String::new(),
    }
}

/// Shows the ways to sign in.
pub async fn prompt(visitor: &Visitor, path: &str, problem: Option<Msg>) -> RenderedPage {
    let bot = match bot_sign_in_link(&visitor.hub, path).await {
        Ok(bot) => bot,
        Err(error) => return visitor.failed(error),
    };
    let problem = problem.map(|problem| problem.plain(visitor.language));
    let page = json!({ "is_link": false, "bot": bot, "path": path, "problem": problem });
    visitor.render(StatusCode::UNAUTHORIZED, "sign_in.html", page, Value::Null)
}

/// The link that signs in through the bot, and comes back to the card that was asked for.
async fn bot_sign_in_link(hub: &Hub, path: &str) -> Result<Option<String>> {
    let conn = &mut hub.db.read();
    if Policy::of(conn, None).await?.is_host_only() {
        return Ok(None);
    }
    let start = format!("login_{}", start_word(path));
    view::bot_link(conn, start.trim_end_matches('_')).await
}

/// Someone who comes back to a link that has signed them in goes on to the queue.
async fn link_is_spent(visitor: &Visitor) -> Response {
    match Reviewer::with_token(&mut visitor.hub.db.read(), &visitor.token()).await {
        Ok(Some(_)) => view::redirect(&visitor.hub, "decisions").into_response(),
        Ok(None) => prompt(visitor, "", Some(msg!("web-link-spent")))
            .await
            .into_response(),
        Err(error) => visitor.failed(error).into_response(),
    }
}

/// Only shows a form, so that a preview of the link spends nothing.
pub async fn offer(
    mut visitor: Visitor,
    Path(token): Path<String>,
) -> Result<Response, RenderedPage> {
    let conn = &mut visitor.hub.db.read();
    let login = LoginLink::find(conn, &token).await;
    let Some(login) = login.map_err(|error| visitor.failed(error))? else {
        return Ok(link_is_spent(&visitor).await);
    };
    let person = Person::load(conn, login.person_id)
        .await
        .map_err(|error| visitor.failed(error))?;
    visitor.language = person.language;
    let page = json!({
        "is_link": true,
        "token": token,
        "nonce": secrets::token(),
        "path": format!("/{}", login.page),
    });
    Ok(visitor
        .render(StatusCode::OK, "sign_in.html", page, Value::Null)
        .into_response())
}

/// A second tap drops the answer to the first, so the same form is given the same session again.
pub async fn redeem(visitor: Visitor, Path(link): Path<String>, request: Request) -> Response {
    let form: LinkForm = read_form(request).await;
    match enter_by_link(&visitor, &link, &form).await {
        Ok(Some(response)) => response,
        Ok(None) => link_is_spent(&visitor).await,
        Err(error) => visitor.failed(error).into_response(),
    }
}

/// `None` when the link is spent, and not by this form.
async fn enter_by_link(visitor: &Visitor, link: &str, form: &LinkForm) -> Result<Option<Response>> {
    let token = sessions::token_from(link, &form.nonce);
    let conn = &mut visitor.hub.db.read();
    // A guess is turned away without taking a writer's turn.
    if LoginLink::find(conn, link).await?.is_some() {
        let mut tx = visitor.hub.db.begin().await?;
        let spent = LoginLink::spend(&mut tx, link).await?;
        if let Some(login) = spent {
            return enter(visitor, tx, login, &token).await.map(Some);
        }
        // The first tap may share this commit, and its session is read only after that.
        tx.commit().await?;
    }
    if !sessions::has_just_begun(conn, &token).await? {
        return Ok(None);
    }
    let page = sessions::page_of(&start_word(&form.path));
    welcome(&visitor.hub, &token, &page).map(Some)
}

/// A form that cannot be read is as an empty one.
async fn read_form<T: DeserializeOwned + Default>(request: Request) -> T {
    let fields = guard::fields(request, guard::MAX_SIGN_IN_KIB)
        .await
        .unwrap_or_default();
    serde_urlencoded::from_bytes(&fields).unwrap_or_default()
}

pub async fn from_telegram(visitor: Visitor, request: Request) -> Response {
    let form: MiniAppForm = read_form(request).await;
    match enter_by_mini_app(&visitor, &form).await {
        Ok(Some(response)) => response,
        Ok(None) => {
            let problem = msg!("web-telegram-refused");
            prompt(&visitor, &form.path, Some(problem))
                .await
                .into_response()
        }
        Err(error) => visitor.failed(error).into_response(),
    }
}

/// The signed data works once, and only for five minutes. `None` when it is refused.
async fn enter_by_mini_app(visitor: &Visitor, form: &MiniAppForm) -> Result<Option<Response>> {
    let hub = &visitor.hub;
    let Some(telegram) = &hub.config.telegram else {
        return Ok(None);
    };
    let bot_token = telegram.token.expose_secret();
    let signer = signing::mini_app_account(&form.data, bot_token, hub.db.clock.now());
    let Some((account, hash)) = signer else {
        return Ok(None);
    };
    let mut tx = hub.db.begin().await?;
    let Some(person) = Person::with_telegram(&mut tx, account).await? else {
        return Ok(None);
    };
    if Policy::of(&mut tx, None).await?.is_host_only() {
        return Ok(None);
    }
    let is_first_use = once::first_time(&mut tx, &format!("mini app {hash}"), HOUR).await?;
    if !is_first_use {
        return Ok(None);
    }
    let login = LoginLink {
        person_id: person.id,
        page: sessions::page_of(&start_word(&form.path)),
        by_host: false,
    };
    enter(visitor, tx, login, &secrets::token()).await.map(Some)
}

async fn enter(visitor: &Visitor, mut tx: Tx, login: LoginLink, token: &str) -> Result<Response> {
    login
        .open_session(&mut tx, token, &browser_name(&visitor.headers))
        .await?;
    tx.commit().await?;
    welcome(&visitor.hub, token, &login.page)
}

/// Gives the browser its session, and sends it on.
fn welcome(hub: &Hub, token: &str, page: &str) -> Result<Response> {
    let life = (DAY * SESSION_DAYS).try_into()?;
    let cookie = cookie(hub, token.into()).max_age(life);
    Ok((CookieJar::new().add(cookie), view::redirect(hub, page)).into_response())
}

fn cookie(hub: &Hub, token: String) -> cookie::CookieBuilder<'static> {
    Cookie::build((COOKIE, token))
        .path(view::path(hub, ""))
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(hub.address().scheme() == "https")
}

/// A name for the browser, by which a person can tell their sessions apart.
fn browser_name(headers: &HeaderMap) -> String {
    let agent = headers
        .get(header::USER_AGENT)
        .and_then(|agent| agent.to_str().ok())
        .unwrap_or("?");
    let parsed = woothee::parser::Parser::new().parse(agent);
    match parsed.filter(|found| found.browser_type == "browser") {
        Some(found) => format!("{}, {}", found.name, found.os),
        None => text::line(agent, 40),
    }
}

pub async fn sign_out(signed: SignedIn, request: Request) -> Result<Response, RenderedPage> {
    signed.form::<serde::de::IgnoredAny>(request).await?;
    let out = async {
        let mut tx = signed.hub.db.begin().await?;
        signed.reviewer.sign_out(&mut tx).await?;
        tx.commit().await
    };
    out.await.map_err(|error| signed.visitor().failed(error))?;
    let jar = CookieJar::new().add(cookie(&signed.hub, String::new()).removal());
    Ok((jar, view::redirect(&signed.hub, "decisions")).into_response())
}
