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
    time::clock::HOUR,
    wording::locale::Msg,
};

#[derive(Default, Deserialize)]
struct MiniApp {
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
fn card_of(path: &str) -> String {
    let found = pattern!(r"^/(decisions|proposals|pages)/([0-9]{1,18})(/|$)").captures(path);
    found
        .map(|found| {
            format!(
                "{}{}",
                if &found[1] == "pages" { "p" } else { "" },
                &found[2]
            )
        })
        .unwrap_or_default()
}

/// Shows the ways to sign in. The one through the bot comes back to the card that was asked for.
pub async fn invite(visitor: &Visitor, path: &str, problem: Option<Msg>) -> RenderedPage {
    let conn = &mut visitor.hub.db.read();
    let bot = async {
        let start = format!("login_{}", card_of(path))
            .trim_end_matches('_')
            .to_owned();
        if Policy::of(conn, None).await?.is_host_only() {
            Ok(None)
        } else {
            view::bot_link(conn, &start).await
        }
    };
    let page = |bot| json!({ "is_link": false, "bot": bot, "path": path, "problem": problem.map(|problem| problem.plain(visitor.language)) });
    match bot.await {
        Ok(bot) => visitor.render(
            StatusCode::UNAUTHORIZED,
            "sign_in.html",
            page(bot),
            Value::Null,
        ),
        Err(error) => visitor.failed(error),
    }
}

/// Someone who comes back to a link that has signed them in goes on to the queue.
async fn spent(visitor: &Visitor) -> Response {
    match Reviewer::with_token(&mut visitor.hub.db.read(), &visitor.token()).await {
        Ok(Some(_)) => view::redirect(&visitor.hub, "decisions").into_response(),
        Ok(None) => invite(visitor, "", Some(msg!("web-link-spent")))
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
    let Some(login) = LoginLink::find(conn, &token)
        .await
        .map_err(|error| visitor.failed(error))?
    else {
        return Ok(spent(&visitor).await);
    };
    let person = Person::load(conn, login.person_id)
        .await
        .map_err(|error| visitor.failed(error))?;
    visitor.language = person.language;
    let page = json!({ "is_link": true, "token": token, "nonce": secrets::token(), "path": format!("/{}", login.page) });
    Ok(visitor
        .render(StatusCode::OK, "sign_in.html", page, Value::Null)
        .into_response())
}

/// A second tap drops the answer to the first, so the same form is given the same session again.
pub async fn redeem(visitor: Visitor, Path(link): Path<String>, request: Request) -> Response {
    let form: LinkForm = read_form(request).await;
    let token = sessions::token_from(&link, &form.nonce);
    let entered = async {
        let conn = &mut visitor.hub.db.read();
        // A guess is turned away without taking a writer's turn.
        if LoginLink::find(conn, &link).await?.is_some() {
            let mut tx = visitor.hub.db.begin().await?;
            if let Some(login) = LoginLink::spend(&mut tx, &link).await? {
                return enter(&visitor, tx, login, &token).await.map(Some);
            }
            // The first tap may share this commit, and its session is read only after that.
            tx.commit().await?;
        }
        if !sessions::has_just_begun(conn, &token).await? {
            return Ok(None);
        }
        welcome(
            &visitor.hub,
            &token,
            &sessions::page_of(&card_of(&form.path)),
        )
        .map(Some)
    };
    match entered.await {
        Ok(Some(response)) => response,
        Ok(None) => spent(&visitor).await,
        Err(error) => visitor.failed(error).into_response(),
    }
}

/// A form that cannot be read is as an empty one.
async fn read_form<T: DeserializeOwned + Default>(request: Request) -> T {
    let fields = guard::fields(request, guard::MAX_SIGN_IN_KIB)
        .await
        .unwrap_or_default();
    serde_urlencoded::from_bytes(&fields).unwrap_or_default()
}

/// The signed data works once, and only for five minutes.
pub async fn from_telegram(visitor: Visitor, request: Request) -> Response {
    let MiniApp { data, path } = read_form(request).await;
    let hub = &visitor.hub;
    let entered = async {
        let token = hub
            .config
            .telegram
            .as_ref()
            .map(|telegram| telegram.token.expose_secret());
        let Some((account, hash)) =
            token.and_then(|token| signing::mini_app_account(&data, token, hub.db.clock.now()))
        else {
            return Ok(None);
        };
        let mut tx = hub.db.begin().await?;
        let Some(person) = Person::with_telegram(&mut tx, account).await? else {
            return Ok(None);
        };
        if Policy::of(&mut tx, None).await?.is_host_only()
            || !once::first_time(&mut tx, &format!("mini app {hash}"), HOUR).await?
        {
            return Ok(None);
        }
        let login = LoginLink {
            person_id: person.id,
            page: sessions::page_of(&card_of(&path)),
            by_host: false,
        };
        enter(&visitor, tx, login, &secrets::token())
            .await
            .map(Some)
    };
    match entered.await {
        Ok(Some(response)) => response,
        Ok(None) => invite(&visitor, &path, Some(msg!("web-telegram-refused")))
            .await
            .into_response(),
        Err(error) => visitor.failed(error).into_response(),
    }
}

async fn enter(visitor: &Visitor, mut tx: Tx, login: LoginLink, token: &str) -> Result<Response> {
    login
        .open_session(&mut tx, token, &browser(&visitor.headers))
        .await?;
    tx.commit().await?;
    welcome(&visitor.hub, token, &login.page)
}

/// Gives the browser its session, and sends it on.
fn welcome(hub: &Hub, token: &str, page: &str) -> Result<Response> {
    let life = (crate::time::clock::DAY * SESSION_DAYS).try_into()?;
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
fn browser(headers: &HeaderMap) -> String {
    let agent = headers
        .get(header::USER_AGENT)
        .and_then(|agent| agent.to_str().ok())
        .unwrap_or("?");
    match woothee::parser::Parser::new()
        .parse(agent)
        .filter(|found| found.browser_type == "browser")
    {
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
