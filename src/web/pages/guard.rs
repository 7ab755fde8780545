//! Who is asking, and whether they meant to. No address and no proxy's header earns any trust.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{HeaderMap, HeaderValue, Method, StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use axum_extra::extract::CookieJar;
use serde::{Deserialize, de::DeserializeOwned};
use subtle::ConstantTimeEq;

use super::{page_query::PageQuery, sign_in, view::RenderedPage};
use crate::{
    hub::Hub,
    team::{Person, Reviewer},
    text,
    web::limits,
    wording::locale::Language,
};

pub const COOKIE: &str = "adjutant_session";
/// A whole page as it was opened and as it was edited, each with both sides of a clash and every
/// byte escaped.
const MAX_FORM_KIB: usize = 4_096;
/// The limit of a form that anyone can send.
pub const MAX_SIGN_IN_KIB: usize = 64;
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("x-robots-tag", "noindex"),
    ("cache-control", "no-store"),
];

/// Anyone at all.
pub struct Visitor {
    pub hub: Arc<Hub>,
    pub language: Language,
    pub headers: HeaderMap,
}

/// Someone with a session.
pub struct SignedIn {
    pub hub: Arc<Hub>,
    pub reviewer: Reviewer,
    pub token: String,
    pub trail: PageQuery,
}

/// Refuses a form that another site has sent, and gives every answer the protective headers.
pub async fn protect(State(hub): State<Arc<Hub>>, request: Request, next: Next) -> Response {
    let is_safe = matches!(*request.method(), Method::GET | Method::HEAD);
    let mut response = if is_safe || is_same_origin(&hub, request.headers()) {
        next.run(request).await
    } else {
        let visitor = Visitor::of(&hub, request.headers());
        visitor
            .error_page(StatusCode::FORBIDDEN, msg!("web-foreign"))
            .into_response()
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(name)
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

fn is_same_origin(hub: &Hub, headers: &HeaderMap) -> bool {
    let header = |name: &str| {
        headers
            .get(name)
            .map(|value| value.to_str().unwrap_or_default())
    };
    let is_ours = |origin: &str| {
        origin == hub.address().origin().ascii_serialization()
            || origin
                .split_once("://")
                .is_some_and(|(_, host)| Some(host) == header("host"))
    };
    header("sec-fetch-site").is_none_or(|site| site == "same-origin")
        && header("origin").is_none_or(is_ours)
}

/// The fields of a form. `None` when they cannot be read.
pub async fn fields(request: Request, max_kib: usize) -> Option<axum::body::Bytes> {
    limits::read(request.into_body(), max_kib).await.ok()
}

impl Visitor {
    fn of(hub: &Arc<Hub>, headers: &HeaderMap) -> Visitor {
        let tags = headers
            .get(header::ACCEPT_LANGUAGE)
            .and_then(|tags| tags.to_str().ok());
        let language = Language::of_tag(tags.unwrap_or_default());
        Visitor {
            hub: hub.clone(),
            language,
            headers: headers.clone(),
        }
    }

    /// The session's token that the browser presents, which may be of no session.
    pub fn token(&self) -> String {
        CookieJar::from_headers(&self.headers)
            .get(COOKIE)
            .map(|cookie| cookie.value().to_owned())
            .unwrap_or_default()
    }
}

impl FromRequestParts<Arc<Hub>> for Visitor {
    type Rejection = std::convert::Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        hub: &Arc<Hub>,
    ) -> Result<Visitor, Self::Rejection> {
        Ok(Visitor::of(hub, &parts.headers))
    }
}

impl FromRequestParts<Arc<Hub>> for SignedIn {
    type Rejection = RenderedPage;

    /// With no session the same address shows how to sign in, and leads back here afterwards.
    async fn from_request_parts(
        parts: &mut Parts,
        hub: &Arc<Hub>,
    ) -> Result<SignedIn, RenderedPage> {
        let visitor = Visitor::of(hub, &parts.headers);
        let token = visitor.token();
        let reviewer = Reviewer::with_token(&mut hub.db.read(), &token).await;
        match reviewer.map_err(|error| visitor.failed(error))? {
            Some(reviewer) => Ok(SignedIn {
                hub: hub.clone(),
                reviewer,
                token,
                trail: PageQuery::of(parts.uri.query()),
            }),
            None => Err(sign_in::prompt(&visitor, parts.uri.path(), None).await),
        }
    }
}

impl SignedIn {
    pub fn person(&self) -> &Person {
        self.reviewer.person()
    }

    /// What every form of this session carries.
    pub fn csrf(&self) -> String {
        text::digest(&format!("csrf {}", self.token))[..32].into()
    }

    /// A form that one of this session's own pages has sent.
    pub async fn form<T: DeserializeOwned>(&self, request: Request) -> Result<T, RenderedPage> {
        #[derive(Deserialize)]
        struct CsrfProof {
            csrf: String,
        }
        let fields = fields(request, MAX_FORM_KIB).await.unwrap_or_default();
        let is_ours = serde_urlencoded::from_bytes(&fields).is_ok_and(|proof: CsrfProof| {
            proof.csrf.as_bytes().ct_eq(self.csrf().as_bytes()).into()
        });
        let refuse = |status| self.visitor().error_page(status, msg!("web-stale-form"));
        if !is_ours {
            return Err(refuse(StatusCode::FORBIDDEN));
        }
        serde_urlencoded::from_bytes(&fields).map_err(|_| refuse(StatusCode::BAD_REQUEST))
    }

    pub fn visitor(&self) -> Visitor {
        Visitor {
            hub: self.hub.clone(),
            language: self.person().language,
            headers: HeaderMap::new(),
        }
    }
}
