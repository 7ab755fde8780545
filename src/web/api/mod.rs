//! The Agent API, for agents that run elsewhere. A key can put entries in the queue and report; it
//! cannot decide.

mod inbox;
mod openapi;
mod reports;

use std::sync::Arc;

use axum::{
    Router,
    extract::{FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
    routing::{get, post},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;

use super::limits::{self, Limiter, Refusal};
use crate::{
    decisions::Asker, fleet::shift::Shift, hub::Hub, security::secrets, team::Agent, text,
};

const RATE_OF_ONE: (u32, u32) = (50, 200);
const MAX_KIB: usize = 256;
const MAX_WAITING: usize = 1_024;
const MAX_ID: usize = 200;

struct ApiState {
    hub: Arc<Hub>,
    limiter: Limiter,
    waiting: tokio::sync::Semaphore,
}

type ApiResult<T> = Result<axum::Json<T>, Refusal>;

pub fn routes(hub: Arc<Hub>) -> Router {
    let state = ApiState {
        hub,
        limiter: Limiter::new(RATE_OF_ONE),
        waiting: tokio::sync::Semaphore::new(MAX_WAITING),
    };
    let routes = Router::new()
        .route("/agent/inbox", post(inbox::put).get(inbox::list))
        .route("/agent/inbox/{id}", get(inbox::one))
        .route("/agent/heartbeat", post(reports::heartbeat))
        .route("/agent/runs", post(reports::run))
        .route("/agent/runs/{id}/steps", post(reports::step))
        .route("/openapi.json", get(openapi::describe))
        .fallback(async || {
            Refusal::new(
                StatusCode::NOT_FOUND,
                "There is no such route. See /api/openapi.json.",
            )
        })
        .method_not_allowed_fallback(async || {
            Refusal::new(
                StatusCode::METHOD_NOT_ALLOWED,
                "This route takes another method. See /api/openapi.json.",
            )
        });
    Router::new().nest("/api", routes.with_state(Arc::new(state)))
}

/// The agent whose key came with the request.
struct AuthenticatedAgent {
    agent: Agent,
    asker: Asker,
}

impl FromRequestParts<Arc<ApiState>> for AuthenticatedAgent {
    type Rejection = Refusal;

    async fn from_request_parts(
        parts: &mut Parts,
        state: &Arc<ApiState>,
    ) -> Result<AuthenticatedAgent, Refusal> {
        let unknown = || {
            Refusal::of_field(
                StatusCode::UNAUTHORIZED,
                "X-API-Key",
                "the key is missing, wrong or revoked. Make one with `adjutant key create`.",
            )
        };
        let header = |name: &str| parts.headers.get(name)?.to_str().ok();
        let key = header("x-api-key")
            .or_else(|| limits::bearer(&parts.headers))
            .ok_or_else(unknown)?
            .trim();
        state
            .limiter
            .admit(secrets::number_of_key(key).ok_or_else(unknown)?)?;
        let agent = Agent::with_key(&mut state.hub.db.read(), key)
            .await?
            .filter(|agent| agent.project_id.is_none())
            .ok_or_else(unknown)?;
        let actor = agent.actor(
            key,
            &state
                .hub
                .config
                .secrets
                .scrub(header("user-agent").unwrap_or_default()),
        );
        let owner = match agent.owner_id {
            Some(owner) => owner,
            None => {
                Shift::answering_for(&mut state.hub.db.read(), None)
                    .await?
                    .ok_or_else(unknown)?
                    .id
            }
        };
        let asker = Asker {
            actor,
            ..Asker::hub(agent.id, owner)
        };
        Ok(AuthenticatedAgent { agent, asker })
    }
}

/// A JSON body, whatever it is labelled as. No body is an empty object.
struct JsonBody<T>(T);

impl<T: DeserializeOwned> FromRequest<Arc<ApiState>> for JsonBody<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &Arc<ApiState>) -> Result<JsonBody<T>, Refusal> {
        let body = limits::read(request.into_body(), MAX_KIB).await?;
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&body);
        let json =
            match serde_json::from_str(&state.hub.config.secrets.scrub(if text.trim().is_empty() {
                "{}"
            } else {
                &text
            })) {
                _ if is_malformed => Err("it is not UTF-8".into()),
                Ok(json @ Value::Object(_)) => Ok(json),
                Ok(_) => Err("it is not a JSON object".into()),
                Err(error) => Err(format!("it is not JSON: {error}")),
            };
        let json = json.map_err(|problem: String| {
            Refusal::of_field(StatusCode::BAD_REQUEST, "request", &problem)
        })?;
        // serde would read a list as a struct's fields in order.
        if let Some((field, _)) = json
            .as_object()
            .into_iter()
            .flatten()
            .find(|(_, value)| value.is_array())
        {
            return Err(wrong(&text::line(field, 100), "it cannot be a list"));
        }
        serde_path_to_error::deserialize(json)
            .map(JsonBody)
            .map_err(|error| {
                let problem = text::line(&error.inner().to_string(), 300);
                let missing = problem
                    .strip_prefix("missing field `")
                    .and_then(|rest| rest.strip_suffix('`'));
                wrong(
                    &missing
                        .map_or_else(|| text::line(&error.path().to_string(), 100), String::from),
                    &problem,
                )
            })
    }
}

fn wrong(field: &str, problem: &str) -> Refusal {
    Refusal::of_field(StatusCode::UNPROCESSABLE_ENTITY, field, problem)
}

/// The text without the space around it, if it is of a length that the field takes.
fn sized(
    field: &str,
    text: &str,
    lengths: std::ops::RangeInclusive<usize>,
) -> Result<String, Refusal> {
    match lengths.contains(&text.trim().chars().count()) {
        true => Ok(text.trim().into()),
        false => Err(wrong(
            field,
            &format!(
                "it takes from {} to {} characters",
                lengths.start(),
                lengths.end()
            ),
        )),
    }
}

fn dollars(field: &str, amount: Option<f64>) -> Result<Option<i64>, Refusal> {
    amount
        .map(|amount| {
            crate::accounting::money::from_dollars(amount)
                .ok_or_else(|| wrong(field, "it cannot be negative"))
        })
        .transpose()
}

/// An agent's own name for something.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a whole number")]
enum ExternalId {
    Text(String),
    Number(i64),
}

impl ExternalId {
    fn checked(self, field: &str) -> Result<String, Refusal> {
        match self {
            ExternalId::Text(text) => sized(field, &text, 1..=MAX_ID),
            ExternalId::Number(number) => Ok(number.to_string()),
        }
    }
}
